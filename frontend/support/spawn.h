#pragma once

#include <sys/types.h>

#include <functional>
#include <span>
#include <string>

namespace gcnsim::frontend {

// Starts a program found on PATH, with no shell. It is killed if the calling thread ends first, as when this process is
// killed. `prepare` runs in the child just before the program, with all signals blocked, and may only make system
// calls. Throws InputError if there is no such program.
pid_t spawn(std::span<const std::string> command, const std::function<void()>& prepare);

}  // namespace gcnsim::frontend
