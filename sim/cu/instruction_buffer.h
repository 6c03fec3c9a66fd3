#pragma once

#include <array>
#include <cstdint>

#include "sim/device/device.h"

namespace gcnsim::sim {

// A wave's window on its code, as the arrival times of the blocks that it has requested.
struct InstructionBuffer {
  static constexpr int kBlocks = 8;

  std::int64_t requested_end = 0;           // the offset of the next block to fetch
  std::array<Cycle, kBlocks> arrives_at{};  // by block number, modulo kBlocks
  bool prefetches = false;                  // from a miss, until the code ahead turns out to be cached
};

}  // namespace gcnsim::sim
