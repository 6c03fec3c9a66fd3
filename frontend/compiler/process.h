#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

inline constexpr std::chrono::seconds kUsualTimeLimit{600};

struct ProcessResult {
  bool succeeded = false;
  bool was_stopped = false;  // by a signal from outside, which a crash is not
  bool ran_out_of_time = false;
  std::string output;
  std::string messages;  // its standard error; of a long one, the start and the end
};

// Runs a program found on PATH, with no shell and no temporary file, and ends whatever it started with it.
// Throws InputError if it cannot start, or if its output passes 1 GiB.
ProcessResult run_process(std::span<const std::string> command, std::string_view input = {},
                          std::chrono::seconds time_limit = kUsualTimeLimit);

}  // namespace gcnsim::frontend
