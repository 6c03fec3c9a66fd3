#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/runtime/build.h"
#include "sim/check/report.h"
#include "sim/launch/run_options.h"
#include "sim/launch/statistics.h"
#include "sim/residency/occupancy.h"

namespace gcnsim::frontend {

struct LaunchOnDevice;

// All that is known of one simulated launch. Every view reads this.
struct RunResult {
  Build build;               // the kernel's name, registers used, scratch and code size; the compile time
  bool has_callees = false;  // for a launch that a program reported, whose build comes without its code object
  sim::Device device;
  sim::Mode mode = sim::Mode::kTimed;
  sim::Dim3 global{};
  sim::Dim3 local{};
  std::uint64_t groups = 0;

  sim::Demand demand;          // with dynamic LDS and any reservation
  sim::Footprint footprint{};  // the same as the device allocates it
  sim::Occupancy occupancy;

  sim::Statistics statistics;
  std::string output_hash;                // of what the kernel wrote to its buffers and device variables; 16 hex digits
  std::string printed_text;               // by the kernel's calls of printf
  std::optional<sim::CheckReport> check;  // with warnings only, since an error ends the run
  std::vector<Note> launch_notes;         // on the grid and the arguments
  double simulate_seconds = 0;
  std::shared_ptr<const LaunchOnDevice> kept;  // if its buffers are still to be copied to the caller's arrays
  std::vector<int> cu_mask;
  // Where launches ran together: each one's result, this one's first; and in each, its result with the device to
  // itself, unless it needs the others.
  std::vector<RunResult> launches;
  std::shared_ptr<const RunResult> alone;

  // The notes of the build and of the launch.
  std::vector<Note> notes() const {
    std::vector<Note> all = build.notes;
    add_new_notes(all, launch_notes);
    for (const RunResult& launch : launches) add_new_notes(all, launch.notes());
    return all;
  }
  // The groups that output_hash covers.
  std::uint64_t completed_groups() const {
    return statistics.sampling ? statistics.sampling->completed_groups : groups;
  }
  bool has_complete_output() const { return completed_groups() == groups; }
  // Until every launch has ended.
  sim::Cycle cycles() const {
    sim::Cycle last = statistics.cycles;
    for (const RunResult& launch : launches) last = std::max(last, launch.cycles());
    return last;
  }
  std::optional<double> slowdown() const {
    return alone ? std::optional(static_cast<double>(statistics.cycles) / static_cast<double>(alone->cycles()))
                 : std::nullopt;
  }
  // Those that the launch could use, and the groups that they hold at once.
  int cus() const { return cu_mask.empty() ? device.cus : static_cast<int>(cu_mask.size()); }
  std::uint64_t room_for_groups() const {
    return cu_mask.empty() ? occupancy.groups_on_device
                           : std::min(occupancy.groups_on_device, cus() * occupancy.groups_per_cu);
  }
  // The time that an OpenCL profiling event would report.
  double seconds() const { return device.launch_seconds(cycles()); }
  double achieved_waves_per_cu() const { return statistics.achieved_waves_per_cu(cus()); }
};

}  // namespace gcnsim::frontend
