#pragma once

#include "sim/gpu/gpu.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// Owns what a Job refers to. The launch and the options must outlive it.
class ReadyJob {
 public:
  // Makes `scratch` large enough. Throws InputError if the launch cannot start.
  ReadyJob(Gpu& gpu, const Launch& launch, const RunOptions& options, Gpu::Scratch& scratch);
  ReadyJob(const ReadyJob&) = delete;
  ReadyJob& operator=(const ReadyJob&) = delete;

  const Job& job() const { return job_; }

 private:
  isa::Address scratch_;
  isa::Machine machine_;
  WaveSetup setup_;
  Job job_;
};

}  // namespace gcnsim::sim
