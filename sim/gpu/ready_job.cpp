#include "sim/gpu/ready_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {
namespace {

void check_launch(const Device& device, const Launch& launch, const RunOptions& options) {
  if (!options.cus.empty() && options.cus.back() >= device.cus) {
    throw InputError(fmt::format("the CU mask has CU {}, and those of {} are 0 to {}", options.cus.back(), device.name,
                                 device.cus - 1));
  }
  if (launch.program->target().generation != device.target->generation) {
    throw InputError(fmt::format("the code is for {}, and {} is a {}", launch.program->target().name, device.name,
                                 device.target->name));
  }
  if (std::ranges::count(launch.global, 0) + std::ranges::count(launch.local, 0) != 0) {
    throw InputError("the grid and the group need at least one work-item on every axis");
  }
  const int most_items = device.cu_group_waves * isa::kLanes;
  if (std::ranges::max(launch.local) > static_cast<std::uint32_t>(most_items)) {
    throw InputError(
        fmt::format("the group cannot fit a CU: it has {} work-items, and a group may have {} (cu.group_waves)",
                    fmt::join(launch.local, " x "), most_items));
  }
  constexpr double kMostGroups = 0x1p48;
  const Dim3 groups = launch.groups();
  if (1.0 * groups[0] * groups[1] * groups[2] > kMostGroups) throw InputError("the grid has more than 2^48 groups");
}

// Enough for as many waves as can be resident together.
std::uint64_t scratch_bytes_needed(const Device& device, const Launch& launch) {
  const Footprint group = footprint(device, launch.demand());
  // Another policy may free a wave's registers early, and so hold more.
  const int waves_on_a_cu =
      device.allocation == kFirstFit ? waves_that_fit(device, group) : device.simd_wave_slots * device.cu_simds;
  const std::uint64_t capacity = std::min(waves_on_a_cu * device.cus, scratch_slots(device, group));
  const std::uint64_t waves = std::min(capacity, launch.group_count() * group.waves);
  // A sample that starts midway also runs the waves of a group that have ended by then.
  const std::uint64_t bytes = (waves + group.waves) * scratch_bytes_per_wave(launch);
  if (bytes > UINT32_MAX) {
    throw InputError(fmt::format(
        "{} bytes of scratch for each work-item of {} resident waves exceed the 4 GiB that waves can address",
        launch.scratch_bytes, waves));
  }
  return bytes;
}

}  // namespace

ReadyJob::ReadyJob(Gpu& gpu, const Launch& launch, const RunOptions& options, Gpu::Scratch& scratch)
    : scratch_([&] {
        check_launch(gpu.device(), launch, options);
        return gpu.reserve(scratch, scratch_bytes_needed(gpu.device(), launch));
      }()),
      machine_{.memory = gpu.memory(),
               .program = *launch.program,
               .code_base = launch.code_base,
               .gds = gpu.gds_,
               .record_accesses = options.mode != Mode::kFunctional,
               .lds_bytes = static_cast<std::uint32_t>(launch.lds_bytes),
               .lds_loss_faults = options.lds_loss_faults},
      setup_(gpu.device(), launch, machine_, scratch_),
      job_{gpu.device(), launch, options, setup_, machine_} {}

}  // namespace gcnsim::sim
