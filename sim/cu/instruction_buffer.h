#pragma once

#include <array>
#include <cstdint>

#include "sim/device/device.h"

namespace gcnsim::sim {

// A wave's instruction buffer. Only the arrival time of each requested block of code is kept.
struct InstructionBuffer {
  static constexpr int kBlocks = 8;

  std::int64_t requested_end = 0;           // the offset of the next block to fetch
  std::array<Cycle, kBlocks> arrives_at{};  // by block number, modulo kBlocks
  bool prefetches = false;                  // set by a miss, until the code ahead turns out to be cached
};

}  // namespace gcnsim::sim
