#pragma once

#include <set>

#include "isa/analysis/slice.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// A job that executes only its kernel's slice. It has the same paths, addresses and times, and no results.
class SlicedJob {
 public:
  SlicedJob(const Job& whole, const std::set<std::size_t>& steering_stores);
  SlicedJob(const SlicedJob&) = delete;
  SlicedJob& operator=(const SlicedJob&) = delete;

  const isa::Slice& slice() const { return slice_; }
  // Whether the slice analysed this instruction. Code that makes up its own return address can reach others.
  bool foresees(std::size_t instruction) const { return foreseen_[instruction]; }
  const Job& job() const { return job_; }
  std::size_t index_of(const isa::Instruction& instruction) const {
    return &instruction - launch_.program->instructions().data();
  }

 private:
  isa::Slice slice_;
  Launch launch_;
  isa::Machine machine_;
  WaveSetup setup_;
  Job job_;
  std::vector<bool> foreseen_;
};

}  // namespace gcnsim::sim
