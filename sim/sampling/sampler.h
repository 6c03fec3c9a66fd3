#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "sim/memory/l2_cache.h"
#include "sim/modes/job.h"

namespace gcnsim::sim {

// Whether timing all of the job would take more than a few seconds.
bool is_worth_sampling(const Job& job);

// Nothing if the job could be sampled.
std::optional<Sampling> refusal_to_sample(const Job& job);

// Times enough of a launch to know the whole:
//   1. probe() counts the instructions of groups across the grid, without timing;
//   2. measure() times the whole device until it is steady, so L2 and DRAM are contended as they really are;
//   3. project() lets all the groups flow through the device at the measured rates.
class Sampler {
 public:
  // If the result is not an estimate, it only says why the launch must run in full, and memory is as it was.
  Statistics estimate(const Job& job, L2Cache& l2, Cycle start);

 private:
  struct Earlier {
    Statistics statistics;
    bool is_final = false;  // L2 was warm, or the launch is too long for that to matter
  };

  // By the probe's signature. Benchmarks repeat a launch many times.
  std::unordered_map<std::uint64_t, Earlier> earlier_;
};

}  // namespace gcnsim::sim
