#pragma once

#include <array>
#include <cstdint>

#include "isa/memory/transfer/lane_transfer.h"

namespace gcnsim::isa {

// An element's components as registers hold them: integers, or floats of 32 or 16 bits.
using Components = std::array<std::uint32_t, 4>;

// How a formatted buffer access converts an element. The host must round to nearest and keep denormals.
class BufferFormat {
 public:
  // Takes the hardware's codes. Throws a Fault if they name no format that allows `intent`.
  BufferFormat(std::uint32_t data_format, std::uint32_t number_format, bool halves, Intent intent);

  int components() const;
  std::uint32_t bytes() const;
  std::uint32_t one() const;

  // Components that the format lacks are 0.
  Components unpack(const LaneBytes& element) const;
  LaneBytes pack(const Components& values) const;

 private:
  enum class Number : std::uint8_t { kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kSnormOpenGl, kFloat };

  std::uint32_t from_real(double value) const;
  std::uint32_t to_register(std::uint32_t field, int bits) const;
  std::uint32_t to_field(std::uint32_t value, int bits) const;

  std::array<int, 4> widths_;  // in bits, from x, which is the lowest
  Number number_;
  bool halves_;
};

}  // namespace gcnsim::isa
