#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/launch/build.h"
#include "frontend/launch/launch_spec.h"
#include "frontend/launch/run_result.h"
#include "sim/gpu.h"

namespace gcnsim::frontend {

class BoundArguments;
class Dispatch;

// What one group of this launch asks of a CU. It needs no grid, and no arguments but those in LDS.
// Throws InputError.
sim::Demand launch_demand(const LaunchSpec& spec, const Kernel& kernel, std::optional<int> reserve_vgprs = {});

// A kernel and its arguments in a device's memory, ready to run.
class BoundLaunch {
 public:
  // Throws InputError for a missing or malformed argument, a group that cannot fit, or made-up data that steers.
  BoundLaunch(sim::Gpu& gpu, LaunchSpec spec, Build build, std::optional<int> reserve_vgprs = {});
  ~BoundLaunch();

  // The launch's mode; for auto, timed or sampled by how long it looks. Throws as run() does.
  sim::Mode choose_mode(const sim::RunOptions& options = {}) const;

  // Runs it once, or twice if the launch is warm. The launch's mode and max_cycles replace those of `options`.
  // Buffers to dump are complete in any mode. Throws Fault, with the source line, if the kernel faults or hangs.
  RunResult run(sim::RunOptions options = {});

  // Saves the buffers that the launch asks to dump.
  void write_dumps() const;

  // The start of a buffer or device variable, before or after the run. Throws InputError for an unknown name.
  std::span<std::byte> bytes(std::string_view name, std::size_t count) const;
  template <typename T>
  std::vector<T> read(std::string_view name, std::size_t count) const {
    std::vector<T> values(count);
    std::memcpy(values.data(), bytes(name, count * sizeof(T)).data(), count * sizeof(T));
    return values;
  }

 private:
  sim::RunOptions with_own_limits(sim::RunOptions options) const;
  sim::Statistics simulate(sim::RunOptions options);
  void undo_run();

  sim::Gpu& gpu_;
  LaunchSpec spec_;
  Build build_;
  std::vector<Note> notes_;
  std::unique_ptr<BoundArguments> arguments_;
  std::unique_ptr<Dispatch> dispatch_;
};

// Binds and runs a launch on a new device, and writes its dumps.
RunResult run_launch(const LaunchSpec& spec, const Build& build, const sim::Device& device,
                     std::optional<int> reserve_vgprs = {}, const sim::RunOptions& options = {});

}  // namespace gcnsim::frontend
