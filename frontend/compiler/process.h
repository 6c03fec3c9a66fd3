#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

struct ProcessResult {
  bool succeeded = false;
  bool was_stopped = false;  // by a signal from outside, which a crash is not
  std::string output;
  std::string messages;  // its standard error
};

// Runs a program found on PATH, with no shell and no temporary file.
// Throws InputError if it cannot start, or if it outlasts `time_limit`.
ProcessResult run_process(std::span<const std::string> command, std::string_view input = {},
                          std::chrono::seconds time_limit = std::chrono::minutes(10));

}  // namespace gcnsim::frontend
