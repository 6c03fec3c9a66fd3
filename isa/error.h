#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace gcnsim {

// The user's usage or input is wrong. The message names the cause; commands exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The kernel did something illegal or unsupported, or hung. Commands exit with status 3.
// An instruction throws the bare cause; the simulator adds where it happened.
class Fault : public std::runtime_error {
 public:
  explicit Fault(const std::string& message, std::optional<int> lane = {},
                 std::optional<std::uint32_t> code_offset = {})
      : std::runtime_error(message), lane_(lane), code_offset_(code_offset) {}

  std::optional<int> lane() const { return lane_; }
  // The instruction's place in its program, from which the frontend finds the source line.
  std::optional<std::uint32_t> code_offset() const { return code_offset_; }

 private:
  std::optional<int> lane_;
  std::optional<std::uint32_t> code_offset_;
};

}  // namespace gcnsim
