#pragma once

#include <cstdint>

#include "isa/lanes.h"

namespace gcnsim::isa {

// A virtual address, as kernels see it.
using Address = std::uint64_t;
// Where a byte lies in the device's memory, as caches and channels see it.
using PhysicalAddress = std::uint64_t;

// FLAT addresses whose high dwords equal these go to LDS and to the lane's scratch.
inline constexpr Address kSharedAperture = Address{1} << 48;
inline constexpr Address kPrivateAperture = Address{2} << 48;

// The record of what the latest memory instruction touched: all that timing needs to know of it. Each lane touches
// `pieces` ranges of `bytes`, which lie `piece_stride` apart: the dwords of a swizzled scratch access, or the two
// halves of a ds_read2. A scalar access counts as lane 0's.
struct MemoryAccess {
  LaneMask memory_lanes = 0;   // lanes that went to device memory and passed their range check
  LaneMask lds_lanes = 0;      // lanes that went to LDS or GDS; a FLAT access can have both kinds
  LaneMask dropped_lanes = 0;  // lanes with bytes that failed a range check, or lay beyond LDS
  std::int32_t piece_stride = 0;
  std::uint8_t bytes = 0;
  std::uint8_t pieces = 1;
  bool scratch = false;  // the access is to the wave's scratch memory
  // All 64 lanes went to memory and lane n is at address[0] + n * bytes. Only address[0] is filled in.
  bool consecutive = false;
  bool in_rows = false;              // all lanes are at one dword-aligned offset in their scratch, as for a spill
  Lanes<PhysicalAddress> address;    // of the first piece; undefined outside memory_lanes
  Lanes<std::uint32_t> lds_address;  // of the first piece; undefined outside lds_lanes
};

}  // namespace gcnsim::isa
