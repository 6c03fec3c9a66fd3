#pragma once

#include <array>
#include <csignal>
#include <functional>

namespace gcnsim::tools {

// The signals by which a user, a terminal or a closed pipe asks a program to end.
inline constexpr std::array kInterruptions{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

// Runs a program's whole work, and returns its status. On one of these signals, unless it was being ignored, runs every
// frontend::SignalCleanup and then lets the signal end the process.
int run_interruptibly(const std::function<int()>& work);

// Blocks for ever if a signal has come, so that a failure that it caused, such as a closed pipe, prints no message.
void wait_if_interrupted();

// Ends the process by this signal, without a core file.
[[noreturn]] void end_by_signal(int signal);

}  // namespace gcnsim::tools
