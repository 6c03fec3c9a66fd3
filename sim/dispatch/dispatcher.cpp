#include "sim/dispatch/dispatcher.h"

#include <algorithm>

namespace gcnsim::sim {

Dispatcher::Dispatcher(const LaunchContext& launch, const WaveSetup& setup, std::deque<ComputeUnit>& cus, Cycle start)
    : launch_(launch),
      setup_(setup),
      cus_(cus),
      allocators_(launch.device.cus, CuAllocator(launch.device, setup.footprint())),
      placer_(launch.device),
      placements_(launch.device.cus),
      now_(start),
      last_wave_end_(start),
      cus_with_room_(launch.device.cus) {
  const int per_engine = cus_per_engine(launch.device);
  for (int cu = 0; cu < launch.device.cus; ++cu) {
    placements_[cu] = {.cu = static_cast<std::uint16_t>(cu % per_engine),
                       .engine = static_cast<std::uint8_t>(cu / per_engine)};
  }
}

void Dispatcher::run_until(Cycle end) {
  while (now_ < end) {
    free_waves_ended_by(now_);
    if (can_place()) {
      place_group();
    } else {
      now_ = launch_.ended.empty() ? end : std::min(end, launch_.ended.top()->time);
    }
  }
}

bool Dispatcher::can_place() const {
  const int cap = launch_.device.dispatch_wave_cap * launch_.device.cus;
  const bool capped = cap != 0 && resident_waves_ != 0 && resident_waves_ + setup_.footprint().waves > cap;
  return next_group_ < setup_.group_count() && cus_with_room_ > 0 && !capped;
}

void Dispatcher::place_group() {
  const int cu = placer_.choose(allocators_);
  CuAllocator& allocator = allocators_[cu];

  const Dim3 id = setup_.group_at(next_group_++);
  const int wave_count = setup_.waves_in(id);
  Workgroup& group = groups_.take();
  setup_.start_group(group.lds);
  group.resident = wave_count;
  group.executed = 0;
  allocator.take_group();
  Counters& counters = launch_.statistics.counters;
  ++counters.groups;

  for (int index = 0; index < wave_count; ++index) {
    Wavefront& wave = waves_.take(
        [](Wavefront& made, std::size_t slot) { made.context.scratch_slot = static_cast<std::uint32_t>(slot); });
    wave.id = {.number = counters.waves++, .cu = cu, .simd = allocator.take_wave()};
    wave.allocated_at = now_;
    wave.group = &group;
    group.running.push_back(&wave);
    setup_.start_wave(wave.context, id, index, group.lds);
    wave.context.wave.placement = placements_[cu];
    wave.context.wave.placement.simd = static_cast<std::uint8_t>(wave.id.simd);
    cus_[cu].simds()[wave.id.simd].admit(wave);
  }
  resident_waves_ += wave_count;
  if (!allocator.has_room()) --cus_with_room_;
  now_ += std::max(launch_.device.dispatch_group_cycles, launch_.device.dispatch_wave_cycles * wave_count);
}

void Dispatcher::free_waves_ended_by(Cycle time) {
  while (!launch_.ended.empty() && launch_.ended.top()->time <= time) {
    Wavefront& wave = *launch_.ended.top();
    launch_.ended.pop();
    launch_.statistics.wave_cycles += wave.time - wave.allocated_at;
    last_wave_end_ = wave.time;
    if (launch_.observer != nullptr) launch_.observer->departed(wave.id, wave.time);

    CuAllocator& allocator = allocators_[wave.id.cu];
    const bool had_room = allocator.has_room();
    allocator.free_wave(wave.id.simd);
    --resident_waves_;
    if (--wave.group->resident == 0) {
      allocator.free_group();
      groups_.give_back(*wave.group);
      ++finished_groups_;
    }
    waves_.give_back(wave);
    if (!had_room && allocator.has_room()) ++cus_with_room_;
  }
}

}  // namespace gcnsim::sim
