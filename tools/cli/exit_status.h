#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace gcnsim::tools {

enum ExitStatus : std::uint8_t {
  kDone = 0,
  kOtherFailure = 1,
  kBadInput = 2,
  kKernelFault = 3,
};

// Runs a program's whole work. If that throws, or its output cannot be written, says why on standard error.
ExitStatus exit_status_of(std::string_view program, const std::function<void()>& work);

}  // namespace gcnsim::tools
