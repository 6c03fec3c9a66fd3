#pragma once

#include <cstdint>

namespace gcnsim::isa {

// An instruction's two dwords, with bits numbered from 0 to 63 as in the manuals.
struct MachineWord {
  std::uint64_t bits = 0;

  int field(int high, int low) const { return static_cast<int>(bits << (63 - high) >> (63 - high + low)); }
  int signed_field(int high, int low) const {
    return static_cast<int>(static_cast<std::int64_t>(bits << (63 - high)) >> (63 - high + low));
  }
  bool flag(int bit) const { return field(bit, bit) != 0; }
  std::uint32_t first_dword() const { return static_cast<std::uint32_t>(bits); }
  std::uint32_t second_dword() const { return static_cast<std::uint32_t>(bits >> 32); }
};

}  // namespace gcnsim::isa
