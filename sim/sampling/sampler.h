#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

#include "sim/memory/l2_cache.h"
#include "sim/modes/job.h"

namespace gcnsim::sim {

// Times enough of a launch to know the whole:
//   1. probe() counts the instructions of groups across the grid, without timing;
//   2. measure() times the whole device until it is steady, so L2 and DRAM are contended as they really are;
//   3. project() lets all the groups flow through the device at the measured rates.
class Sampler {
 public:
  // Whether timing all of the job would take more than a few seconds, and it could be sampled.
  bool is_worthwhile(const Job& job);
  // Nothing if the job could be sampled.
  std::optional<Sampling> refusal(const Job& job);

  // If the result is not an estimate, it only says why the launch must run in full, and memory is as it was.
  Statistics estimate(const Job& job, L2Cache& l2, Cycle start);

 private:
  struct Earlier {
    Statistics statistics;
    bool is_final = false;  // L2 was warm, or the launch is too long for that to matter
  };

  struct Scan {
    std::shared_ptr<const isa::Program> program;
    std::uint32_t entry_offset = 0;
    const isa::Instruction* communication = nullptr;
  };

  const isa::Instruction* communication_in(const Launch& launch);
  Earlier& probe_and_measure(const Job& job, L2Cache& l2, Cycle start);

  Scan scanned_;  // the latest kernel, of which one launch asks up to three times
  // By the probe's signature. Benchmarks repeat a launch many times.
  std::unordered_map<std::uint64_t, Earlier> earlier_;
};

}  // namespace gcnsim::sim
