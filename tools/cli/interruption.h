#pragma once

#include <array>
#include <csignal>
#include <functional>

namespace gcnsim::tools {

// Those by which a user, a terminal or a reader that has left asks a program to end.
inline constexpr std::array kInterruptions{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

// Runs a program's whole work, and returns its status. An interruption that was not being ignored clears every
// frontend::SignalCleanup, and then ends the process as it usually would.
int run_interruptibly(const std::function<int()>& work);

// Does not return if an interruption has come. A failure that it caused, such as a closed pipe's, needs no message.
void wait_if_interrupted();

// Leaves no core file.
[[noreturn]] void end_by_signal(int signal);

}  // namespace gcnsim::tools
