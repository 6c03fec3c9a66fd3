#pragma once

#include "sim/arithmetic.h"
#include "sim/device/device.h"
#include "sim/device/line.h"

namespace gcnsim::sim {

// A hash under which neighbouring numbers are unrelated: two rounds of multiplying by an odd number and folding.
constexpr std::uint32_t scatter(std::uint32_t value) {
  constexpr std::uint32_t kOdd = 0x9e3779b1;
  value *= kOdd;
  value = (value ^ value >> 15) * kOdd;
  return value ^ value >> 16;
}

// Spreads lines over L2 slices or DRAM channels, a block of l2.interleave bytes at a time.
class Interleaving {
 public:
  struct Spot {
    std::uint32_t part;  // the slice or channel
    std::uint32_t line;  // counted within it
  };

  Interleaving(const Device& device, int parts)
      : parts_(parts), shift_(exact_log2(device.l2_interleave / device.line_bytes)), hashed_(device.l2_hashed != 0) {}

  std::uint32_t parts() const { return parts_.value(); }

  std::uint32_t block_of(Line line) const { return line >> shift_; }

  // Divides the parts evenly into so many runs, and gives the one that holds `part`.
  std::uint32_t share_of(std::uint32_t part, std::uint32_t shares) const { return parts_.quotient(part * shares); }

  Spot locate(Line line) const {
    const std::uint32_t block = block_of(line);
    const std::uint32_t row = parts_.quotient(block);
    return {parts_.remainder(hashed_ ? block + fold_bits(row) : block), row << shift_ | (line & ((1U << shift_) - 1))};
  }

 private:
  // Mixes every bit into the low ones, so that no power-of-two stride maps to a single part.
  static std::uint32_t fold_bits(std::uint32_t value) {
    value ^= value >> 16;
    value ^= value >> 8;
    return (value ^ value >> 4) & 0xffff;
  }

  Divisor parts_;
  int shift_;
  bool hashed_;
};

}  // namespace gcnsim::sim
