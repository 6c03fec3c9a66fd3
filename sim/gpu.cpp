#include "sim/gpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/memory/l2_cache.h"
#include "sim/modes/functional_run.h"
#include "sim/modes/timed_run.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {
namespace {

void check_launch(const Device& device, const Launch& launch) {
  if (launch.program->target().generation != device.target->generation) {
    throw InputError(fmt::format("the code is for {}, and {} is a {}", launch.program->target().name, device.name,
                                 device.target->name));
  }
  if (std::ranges::count(launch.global, 0) + std::ranges::count(launch.local, 0) != 0) {
    throw InputError("the grid and the group need at least one work-item on every axis");
  }
  const int most_items = device.cu_group_waves * isa::kLanes;
  if (std::ranges::max(launch.local) > static_cast<std::uint32_t>(most_items)) {
    throw InputError(fmt::format("the group cannot fit a CU: it has {} work-items, and a group may have {}",
                                 fmt::join(launch.local, " x "), most_items));
  }
  constexpr double kMostGroups = 0x1p48;
  const Dim3 groups = launch.groups();
  if (1.0 * groups[0] * groups[1] * groups[2] > kMostGroups) throw InputError("the grid has more than 2^48 groups");
}

// Enough for as many waves as can be resident together.
std::uint64_t scratch_bytes_needed(const Device& device, const Launch& launch) {
  const Footprint group = footprint(device, launch.demand());
  const std::uint64_t capacity = static_cast<std::uint64_t>(CuAllocator(device, group).max_waves()) * device.cus;
  const std::uint64_t waves = std::min(capacity, launch.group_count() * group.waves);
  const std::uint64_t bytes = waves * scratch_bytes_per_wave(launch);
  if (bytes > UINT32_MAX) {
    throw InputError(fmt::format(
        "{} bytes of scratch for each work-item of {} resident waves exceed the 4 GiB that waves can address",
        launch.scratch_bytes, waves));
  }
  return bytes;
}

template <typename Run>
Statistics finish(Run& run, const RunOptions& options, const WaveSetup& setup, isa::Machine& machine) {
  while (!run.done()) {
    run.resume();
    machine.float_mode.use({});
    if (options.progress) options.progress(run.finished_groups(), setup.group_count());
  }
  return run.statistics();
}

}  // namespace

Gpu::Gpu(Device device) : device_(std::move(device)) {
  validate(device_);
  gds_.resize(static_cast<std::size_t>(device_.gds_kib) * 1024);
}

Gpu::~Gpu() = default;

isa::Address Gpu::reserve_scratch(std::uint64_t bytes) {
  if (scratch_ == 0 || bytes > scratch_bytes_) {
    if (scratch_ != 0) memory_.release(std::exchange(scratch_, 0));
    scratch_ = memory_.allocate(
        {.name = "scratch", .bytes = std::max<std::uint64_t>(bytes, 1), .contents = isa::Contents::kScratch});
    scratch_bytes_ = bytes;
  }
  return scratch_;
}

Statistics Gpu::run(const Launch& launch, const RunOptions& options) {
  check_launch(device_, launch);
  const isa::Address scratch = reserve_scratch(scratch_bytes_needed(device_, launch));
  isa::Machine machine{.memory = memory_,
                       .program = *launch.program,
                       .code_base = launch.code_base,
                       .gds = gds_,
                       .record_accesses = options.mode == Mode::kTimed};
  const WaveSetup setup(device_, launch, machine, scratch);
  // Every launch starts on the first SIMD's turn, so that its time does not depend on those before it.
  const Cycle start = round_up<Cycle>(clock_, device_.cu_simds);

  if (options.mode == Mode::kFunctional) {
    FunctionalRun run(device_, launch, options, setup, start);
    const Statistics statistics = finish(run, options, setup, machine);
    clock_ = run.now();
    return statistics;
  }
  // A launch that is abandoned takes the L2 with it, whose queues would otherwise hold up the next.
  std::unique_ptr<L2Cache> l2 = l2_ != nullptr ? std::move(l2_) : std::make_unique<L2Cache>(device_);
  TimedRun run(device_, launch, options, setup, memory_.physical(launch.code_base), *l2, start);
  const Statistics statistics = finish(run, options, setup, machine);
  clock_ = run.now();
  l2_ = std::move(l2);
  return statistics;
}

}  // namespace gcnsim::sim
