#pragma once

#include <array>
#include <cstdint>

#include "sim/launch/statistics.h"

namespace gcnsim::sim {

// A wave's instruction buffer. Only the arrival time of each requested block of code is kept.
struct InstructionBuffer {
  static constexpr int kBlocks = 8;
  // Under an arbiter, a block that has not had its turn arrives at this plus the time at which it was asked for.
  static constexpr Cycle kUnfetched = Cycle{1} << 62;

  std::int64_t requested_end = 0;           // the offset of the next block to fetch
  std::array<Cycle, kBlocks> arrives_at{};  // by block number, modulo kBlocks
  bool prefetches = false;                  // set by a miss, until the code ahead turns out to be cached
  bool is_awaited = false;                  // its wave needs a block that has not had its turn
  std::int64_t fetched_end = 0;             // under an arbiter, the offset of the first such block
  std::uint64_t code_address = 0;           // physical, of offset 0
  Counters* counters = nullptr;
};

}  // namespace gcnsim::sim
