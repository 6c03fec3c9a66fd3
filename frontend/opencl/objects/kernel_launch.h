#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/launch/dispatch.h"
#include "frontend/opencl/objects/kernel.h"
#include "frontend/opencl/session/launch_record.h"

namespace gcnsim::frontend::icd {

// A kernel with its arguments as they were when it was enqueued.
class KernelLaunch {
 public:
  // Throws if an argument is missing or the group cannot fit a CU.
  KernelLaunch(std::shared_ptr<KernelObject> kernel, const Grid& grid);

  // Simulates it, writes what it prints to standard output, and returns its time in seconds. Throws Fault.
  double run() const;

 private:
  sim::Statistics simulate(const sim::Launch& launch, sim::RunOptions options) const;
  std::string kernarg() const;
  LaunchRecord record() const;
  Fault explained(const Fault& fault) const;

  std::shared_ptr<KernelObject> kernel_;
  Grid grid_;
  std::vector<KernelObject::Argument> arguments_;
  std::vector<std::shared_ptr<Buffer>> buffers_;  // by parameter position
  const Build& build_;
  LdsLayout lds_;
  sim::Demand demand_;
};

}  // namespace gcnsim::frontend::icd
