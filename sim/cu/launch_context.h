#pragma once

#include <array>
#include <span>
#include <tuple>
#include <vector>

#include "sim/cu/register_facts.h"
#include "sim/cu/run_ahead.h"
#include "sim/device/dies.h"
#include "sim/launch/event_observers.h"
#include "sim/launch/job.h"
#include "sim/memory/l2_cache.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {

// What a wave gives back to the dispatcher at some time: part of its VGPRs, or everything once it has ended and its
// last access has finished.
struct Release {
  static constexpr int kEverything = -1;

  Cycle time;
  std::uint64_t number;  // the wave's
  int vgprs;
  Wavefront* wave;

  bool operator>(const Release& other) const { return std::tie(time, number) > std::tie(other.time, other.number); }
};

// What the CUs of one member of a Crew have to tell the dispatcher.
struct alignas(64) Departures {
  std::vector<Release> releases;
  int ending_waves = 0;  // that have issued s_endpgm, and await L2 to learn when they are done
};

// What the CUs of a timed run share, whichever launches they serve.
struct DeviceContext {
  const Device& device;
  L2Cache& l2;
  EventObservers observers;
  AddressMap::Policy allocation;
  std::vector<Departures> departures;  // by member of the crew
  int l2_shards;

  // CUs that share an instruction cache are run by the same member.
  std::size_t member_of(int cu) const { return cu / device.icache_cus % departures.size(); }
  Departures& departures_of(int cu) { return departures[member_of(cu)]; }
};

// What the waves of one timed launch share, within one member of a Crew.
struct alignas(64) LaunchContext {
  LaunchContext(const Job& launched, std::span<const Step> issue_table, Cycle started_at, RunAhead::Company company)
      : steps(issue_table.data()),
        instructions(launched.launch.program->instructions().data()),
        observer(launched.options.observer),
        job(launched),
        start(started_at),
        run_ahead(launched, company),
        registers(launched.launch) {}

  Counters& counters() { return statistics.counters; }

  const Step* steps;
  const isa::Instruction* instructions;
  Tally* tallies = nullptr;  // null unless the launch is observed
  Observer* observer;
  std::array<std::uint64_t, kUnits> issued{};
  Statistics statistics;
  Job job;
  Cycle start;
  isa::PhysicalAddress code_address = job.machine.memory.physical(job.launch.code_base);
  std::vector<Wavefront*> at_global_sync;  // waves that have issued a ds_gws instruction, and await its answer
  RunAhead run_ahead;
  RegisterFacts registers;
};

}  // namespace gcnsim::sim
