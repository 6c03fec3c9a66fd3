#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/launch/launch_build.h"
#include "frontend/launch/run_result.h"
#include "frontend/runtime/kernel_launch.h"

namespace gcnsim::frontend {

class BoundArguments;
class LaunchBuffers;

// What one group of this launch asks of a CU. It needs no grid, and no arguments but those in LDS.
// Throws InputError.
sim::Demand launch_demand(const Request& request, const Kernel& kernel);

// A kernel and its arguments in a device's memory, ready to run.
class BoundLaunch {
 public:
  // Throws InputError for a bad or missing argument, a group that cannot fit, or a kernel that needs real data.
  BoundLaunch(sim::Gpu& gpu, const Request& request, Build build, std::vector<Assignment> dumps = {},
              std::span<const LaunchBuffers* const> earlier = {});
  ~BoundLaunch();

  // The request's mode or, if it has none, timed or sampled by the launch's estimated length. Throws as run() does.
  sim::Mode choose_mode(const sim::RunOptions& options = {}) const;

  // See sim/sampling/rough_load.h. Throws as run() does.
  std::vector<double> rough_loads(const sim::RunOptions& options = {}) const;
  // See sim/sampling/group_sample.h.
  sim::GroupSample sample_groups() const { return gpu_.sample_groups(launch_->launch()); }
  // Runs only these groups, without timing. Throws Fault.
  struct GroupsOutput {
    Hash hash;         // of what they wrote and printed
    bool is_in_order;  // see sim::Gpu::run_groups()
  };
  GroupsOutput run_groups(const std::vector<std::uint64_t>& groups);
  std::uint64_t group_count() const { return launch_->launch().group_count(); }
  sim::Demand demand() const { return launch_->launch().demand(); }

  // Runs the launch once, or twice if it is warm. The request's mode and max_cycles replace those of `options`. Saves
  // the dumps that name a file. With any dump, the buffers are complete in any mode. Throws Fault, with the source
  // line, if the kernel faults or hangs.
  RunResult run(sim::RunOptions options = {});

  // The steps of run(), for a launch that overlaps others. check() is for a request that asks for it.
  void check(const sim::RunOptions& options);
  void join(sim::Overlap& overlap, const sim::RunOptions& options) const;
  RunResult finish(const sim::Overlap::Ended& ended);
  // Adds to its fault the end of what it had printed.
  Fault with_last_words(const Fault& fault);
  void restore_buffers();

  const BoundArguments& arguments() const { return *arguments_; }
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
  KernelLaunch::Outcome simulate(sim::RunOptions options);
  RunResult result_of(const KernelLaunch::Outcome& outcome, sim::Mode mode);

  sim::Gpu& gpu_;
  RunSpec spec_;
  Build build_;
  std::vector<Assignment> dumps_;
  std::vector<Note> notes_;
  std::optional<sim::CheckReport> check_;
  std::unique_ptr<BoundArguments> arguments_;
  std::optional<KernelLaunch> launch_;
};

// A launch with a device of its own.
struct LaunchOnDevice {
  LaunchOnDevice(const sim::Device& device, const Request& request, Build build, std::vector<Assignment> dumps = {})
      : gpu(device), launch(gpu, request, std::move(build), std::move(dumps)) {}

  sim::Gpu gpu;
  BoundLaunch launch;
};

// Binds and runs a launch on a new device, and writes its dumps. If one is for the caller's memory, the result keeps
// the device instead, for the caller to copy from.
RunResult run_launch(const Request& request, const Build& build, const sim::Device& device,
                     const sim::RunOptions& options = {}, const std::vector<Assignment>& dumps = {});

}  // namespace gcnsim::frontend
