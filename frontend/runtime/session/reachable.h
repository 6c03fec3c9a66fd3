#pragma once

#include <string>
#include <vector>

#include "frontend/runtime/session/launch_record.h"
#include "isa/memory/buffer.h"

// For launches whose arguments may hold addresses anywhere, as HIP's do. Their LaunchRecord has the device's memory.
namespace gcnsim::frontend {

// The buffers that a launch can reach from its arguments and its variables, through any number of pointers, in address
// order. Types are unknown, so whatever looks like a pointer counts as one. Its own code object is not among them.
std::vector<const isa::Buffer*> reachable_buffers(const LaunchRecord& launch);

// Watches what a launch that is about to start writes.
class WatchedOutputs {
 public:
  explicit WatchedOutputs(const LaunchRecord& launch);

  // The output hash that `gcnsim run` gives for the launch's capture.
  std::string hash(const LaunchRecord& launch) const;

 private:
  std::vector<isa::Address> buffers_;
  std::vector<std::vector<std::byte>> variables_before_;
};

}  // namespace gcnsim::frontend
