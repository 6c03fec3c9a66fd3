#pragma once

#include <functional>
#include <queue>
#include <span>
#include <vector>

#include "sim/cu/compute_unit.h"
#include "sim/dispatch/device_allocator.h"
#include "sim/dispatch/pool.h"

namespace gcnsim::sim {

// How far the dispatcher has come with one launch.
struct DispatchQueue {
  std::span<LaunchContext> contexts;  // by member of the crew
  LaunchContext& launch = contexts.front();
  DeviceAllocator::Tenant tenant = 0;
  Cycle free_at = 0;  // each launch has a pipe of its own, which takes time for each group
  Cycle last_wave_end = 0;
  std::uint64_t next_group = 0;
  std::uint64_t finished_groups = 0;

  std::uint64_t unplaced_groups() const { return launch.job.setup.group_count() - next_group; }
  bool holds(const Wavefront& wave) const { return &wave.launch->job.options == &launch.job.options; }
  bool done() const { return finished_groups == launch.job.setup.group_count(); }
};

// Places each launch's groups on CUs, whole and in order, as room appears, and frees what ended waves held. Launches of
// equal priority take turns, and one of lower priority waits until those that share a CU with it have placed all their
// groups.
class Dispatcher {
 public:
  // Is told of each group placed and each wave freed, in order of time.
  class Follower {
   public:
    virtual ~Follower() = default;
    virtual void placed(std::span<Wavefront* const> group, Cycle time) = 0;
    virtual void freed(const Wavefront& wave, Cycle time) = 0;
  };

  using Slots = std::array<std::uint32_t, kMostGroupWaves>;  // scratch slots, by wave

  // The state of a launch part-way through, with its resident groups, oldest first.
  struct Midway {
    struct Group {
      std::uint64_t position;
      DeviceAllocator::Place place;
      WaveMask waves;  // those that have not ended
      Slots slots;     // the scratch slots of those waves
    };
    DeviceAllocator allocator;
    std::uint64_t next_group;
    std::vector<Group> groups;
  };
  // Fast-forwards a resident group's waves from their first instruction to where they should resume, and returns those
  // that have not ended.
  using WindForward = std::function<WaveMask(std::size_t resident, std::span<Wavefront* const> waves)>;

  Dispatcher(DeviceContext& device, ComputeUnits& cus, Cycle start);

  // Its groups are placed from `start` on, which may not be before now(). It must stay until it is removed.
  void add(DispatchQueue& queue, Cycle start);
  void remove(DispatchQueue& queue);

  // Call these two before the first run_until(), for a launch that has the device to itself.
  void report_to(Follower& follower) { follower_ = &follower; }
  void start_from(const Midway& midway, const WindForward& wind_forward);

  // Frees waves and places groups for the cycles before `end`, which the CUs must already have run.
  void run_until(Cycle end);
  Cycle now() const { return now_; }

  // Whether it can still place one of the launch's groups even if no more waves end.
  bool may_place_more(const DispatchQueue& queue) const;
  // Stops throttling for good. Returns whether there was a throttle.
  bool lift_throttles();

 private:
  bool can_place(const DispatchQueue& queue) const;
  DispatchQueue* next_to_place() const;
  void place_group(DispatchQueue& queue);
  // Creates a group's waves, which their CU must then start. The result is valid until the next call.
  std::span<Wavefront* const> make_group(DispatchQueue& queue, std::uint64_t position,
                                         const DeviceAllocator::Place& place, const Slots& slots);
  void free_wave(Wavefront& wave, Cycle time);
  void apply_releases();
  void wait_until(Cycle time);
  void throttle(Cycle now);
  void report_blocks(const Wavefront& wave, Storage storage, Cycle time) const;
  DispatchQueue& queue_of(const Wavefront& wave) const;

  DeviceContext& device_;
  ComputeUnits& cus_;
  DeviceAllocator allocator_;
  std::vector<DispatchQueue*> queues_;             // the one that was served longest ago is first
  std::vector<Chosen<ThrottlePolicy>> throttles_;  // by CU; empty without throttling
  Cycle throttled_at_ = -1;
  std::priority_queue<Release, std::vector<Release>, std::greater<>> releases_;
  Pool<Wavefront> waves_;
  Pool<Workgroup> groups_;
  std::vector<Wavefront*> latest_group_;
  Follower* follower_ = nullptr;
  Cycle now_;
  std::uint64_t waves_made_ = 0;
};

}  // namespace gcnsim::sim
