#include "sim/dispatch/dispatcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace gcnsim::sim {

Dispatcher::Dispatcher(DeviceContext& device, ComputeUnits& cus, Cycle start)
    : device_(device), cus_(cus), allocator_(device.device, device.allocation), now_(start) {
  const Device& hardware = device.device;
  if (find_policy(ThrottlePolicy::kDecision, hardware.throttle).make == nullptr) return;
  for (int cu = 0; cu < hardware.cus; ++cu) throttles_.emplace_back(hardware.throttle, hardware);
}

void Dispatcher::add(DispatchQueue& queue, Cycle start) {
  const Job& job = queue.launch.job;
  queue.tenant = allocator_.add_tenant(job.setup.footprint(), job.options.cus);
  queue.free_at = queue.last_wave_end = start;
  queues_.push_back(&queue);
  if (throttled_at_ < 0) throttle(now_);
}

void Dispatcher::remove(DispatchQueue& queue) {
  allocator_.remove_tenant(queue.tenant);
  std::erase(queues_, &queue);
}

void Dispatcher::start_from(const Midway& midway, const WindForward& wind_forward) {
  DispatchQueue& queue = *queues_.front();
  allocator_ = midway.allocator;
  queue.next_group = midway.next_group;
  queue.finished_groups = midway.next_group - midway.groups.size();
  for (std::size_t resident = 0; resident < midway.groups.size(); ++resident) {
    const Midway::Group& group = midway.groups[resident];
    Slots slots = group.slots;
    for (int wave = 0; wave < kMostGroupWaves; ++wave) {
      if (!has_wave(group.waves, wave)) slots[wave] = allocator_.placer().unused_slot() + wave;
    }
    const std::span<Wavefront* const> waves = make_group(queue, group.position, group.place, slots);
    waves.front()->group->resident = std::popcount(group.waves);
    ComputeUnit& cu = cus_.at(group.place.cu);
    for (Wavefront* wave : waves) cu.start(*wave);
    const WaveMask running = wind_forward(resident, waves);
    for (Wavefront* wave : waves) {
      if (!has_wave(group.waves, wave->context.index_in_group)) {
        waves_.give_back(*wave);
      } else if (has_wave(running, wave->context.index_in_group)) {
        wave->group->running.push_back(wave);
        cu.admit(*wave);
      } else {
        free_wave(*wave, now_);
      }
    }
  }
}

bool Dispatcher::may_place_more(const DispatchQueue& queue) const {
  const auto has_any = [](const Departures& some) { return !some.releases.empty() || some.ending_waves != 0; };
  return queue.unplaced_groups() != 0 &&
         (can_place(queue) || !releases_.empty() || std::ranges::any_of(device_.departures, has_any));
}

void Dispatcher::run_until(Cycle end) {
  for (Departures& departures : device_.departures) {
    for (const Release& release : departures.releases) releases_.push(release);
    departures.releases.clear();
  }
  while (now_ < end) {
    apply_releases();
    if (DispatchQueue* queue = next_to_place()) {
      place_group(*queue);
      continue;
    }
    Cycle next = releases_.empty() ? end : std::min(end, releases_.top().time);
    for (const DispatchQueue* queue : queues_)
      if (queue->free_at > now_) next = std::min(next, queue->free_at);
    wait_until(next);
  }
  if (!throttles_.empty() && throttled_at_ != end) throttle(end);
}

void Dispatcher::wait_until(Cycle time) {
  for (DispatchQueue* queue : queues_) {
    const bool is_held_up = queue->free_at <= now_ && queue->unplaced_groups() != 0;
    if (is_held_up)
      queue->launch.counters().fragmented_cycles += allocator_.placer(queue->tenant).fragmented_cus() * (time - now_);
  }
  now_ = time;
}

// Room that one of higher priority cannot use yet is kept for it, or smaller groups would take it wave by wave.
bool Dispatcher::can_place(const DispatchQueue& queue) const {
  const auto comes_first = [&](const DispatchQueue* other) {
    return other->launch.job.options.priority > queue.launch.job.options.priority && other->unplaced_groups() != 0 &&
           other->launch.start <= now_ &&
           allocator_.placer(other->tenant).shares_a_cu_with(allocator_.placer(queue.tenant));
  };
  return queue.unplaced_groups() != 0 && allocator_.has_room(queue.tenant) &&
         std::ranges::none_of(queues_, comes_first);
}

DispatchQueue* Dispatcher::next_to_place() const {
  for (DispatchQueue* queue : queues_)
    if (queue->free_at <= now_ && can_place(*queue)) return queue;
  return nullptr;
}

std::span<Wavefront* const> Dispatcher::make_group(DispatchQueue& queue, std::uint64_t position,
                                                   const DeviceAllocator::Place& place, const Slots& slots) {
  const WaveSetup& setup = queue.launch.job.setup;
  const Dim3 id = setup.group_at(position);
  Workgroup& group = groups_.take();
  group.position = position;
  group.resident = setup.waves_in(id);
  group.first_wave = {.number = waves_made_, .cu = place.cu, .simd = place.simds[0]};
  Counters& counters = queue.launch.counters();
  ++counters.groups;
  counters.waves += group.resident;
  latest_group_.clear();
  for (int index = 0; index < group.resident; ++index) {
    Wavefront& wave = waves_.take();
    wave.launch = &queue.contexts[device_.member_of(place.cu)];
    wave.context.scratch_slot = slots[index];
    wave.id = {.number = waves_made_++, .cu = place.cu, .simd = place.simds[index]};
    wave.allocated_at = now_;
    wave.group = &group;
    wave.executed = 0;
    wave.executed_ahead = 0;
    wave.priority = 0;
    wave.vm.clear();
    wave.held_vgprs = setup.footprint().vgprs;
    wave.context.group = id;
    wave.context.index_in_group = index;
    latest_group_.push_back(&wave);
  }
  return latest_group_;
}

void Dispatcher::place_group(DispatchQueue& queue) {
  const WaveSetup& setup = queue.launch.job.setup;
  const int wave_count = setup.waves_in(setup.group_at(queue.next_group));
  const DeviceAllocator::Place place =
      allocator_.take_group(wave_count, queue.tenant, waves_made_, &queue.launch.counters().declared);
  Slots slots{};
  std::generate_n(slots.begin(), wave_count, [&] { return allocator_.placer(queue.tenant).take_slot(place.cu); });
  const std::span<Wavefront* const> waves = make_group(queue, queue.next_group++, place, slots);
  if (follower_ != nullptr) follower_->placed(waves, now_);
  report_blocks(*waves.front(), Storage::kLds, now_);
  for (Wavefront* wave : waves) {
    for (const Storage storage : {Storage::kVgprs, Storage::kSgprs}) report_blocks(*wave, storage, now_);
    wave->group->running.push_back(wave);
    cus_.at(place.cu).expect(*wave);
  }

  queue.free_at = now_ + allocator_.dispatch_cycles(wave_count, queue.tenant);
  const auto served = std::ranges::find(queues_, &queue);
  std::rotate(served, served + 1, queues_.end());
  // Nothing that is freed matters until some pipe is free.
  now_ = std::max(now_, std::ranges::min(queues_, {}, &DispatchQueue::free_at)->free_at);
}

DispatchQueue& Dispatcher::queue_of(const Wavefront& wave) const {
  return **std::ranges::find_if(queues_, [&](const DispatchQueue* queue) { return queue->holds(wave); });
}

void Dispatcher::free_wave(Wavefront& wave, Cycle time) {
  if (follower_ != nullptr) follower_->freed(wave, time);
  DispatchQueue& queue = queue_of(wave);
  const bool is_last = --wave.group->resident == 0;
  allocator_.free_wave(
      {wave.id.cu, wave.id.simd, wave.held_vgprs, is_last, wave.id.number, wave.group->first_wave.number},
      queue.tenant);
  allocator_.placer(queue.tenant).free_slot(wave.id.cu, wave.context.scratch_slot);
  for (const Storage storage : {Storage::kVgprs, Storage::kSgprs}) report_blocks(wave, storage, time);
  if (is_last) {
    report_blocks(wave, Storage::kLds, time);
    groups_.give_back(*wave.group);
    ++queue.finished_groups;
  }
  waves_.give_back(wave);
}

void Dispatcher::apply_releases() {
  while (!releases_.empty() && releases_.top().time <= now_) {
    const Release release = releases_.top();
    releases_.pop();
    Wavefront& wave = *release.wave;
    if (release.vgprs != Release::kEverything) {
      allocator_.free_vgprs(wave.id.cu, wave.id.simd, wave.id.number, release.vgprs);
      report_blocks(wave, Storage::kVgprs, release.time);
      continue;
    }
    LaunchContext& launch = queue_of(wave).launch;
    launch.statistics.wave_cycles += wave.time - wave.allocated_at;
    queue_of(wave).last_wave_end = wave.time;
    if (launch.observer != nullptr) launch.observer->departed(wave.id, wave.time);
    free_wave(wave, wave.time);
  }
}

void Dispatcher::report_blocks(const Wavefront& wave, Storage storage, Cycle time) const {
  const Job& job = wave.launch->job;
  if (!device_.observers.any() || (storage == Storage::kLds && job.setup.footprint().lds_bytes == 0)) return;
  const WaveId& holder = storage == Storage::kLds ? wave.group->first_wave : wave.id;
  const std::vector<Block> blocks = allocator_.cu(holder.cu).blocks_of(storage, holder.simd, holder.number);
  device_.observers.tell(&EventObserver::allocated, {job.launch.names.kernel, holder, time, storage, blocks},
                         wave.launch->counters());
}

// What a throttle counts goes to one of the launches, since it acts for all.
void Dispatcher::throttle(Cycle now) {
  throttled_at_ = now;
  for (int cu = 0; cu < std::ssize(throttles_); ++cu) {
    CuActivity activity = cus_.activity_of(cu, now);
    activity.groups = allocator_.cu(cu).groups();
    const int most = throttles_[cu].ask(&queues_.front()->launch.counters().declared, &ThrottlePolicy::limit, activity);
    if (most < 1) throttles_[cu].refuse(fmt::format("allowed CU {} only {} groups; the least is 1", cu, most));
    allocator_.limit_groups(cu, most);
  }
}

bool Dispatcher::lift_throttles() {
  for (int cu = 0; cu < std::ssize(throttles_); ++cu) allocator_.limit_groups(cu, std::numeric_limits<int>::max());
  return !std::exchange(throttles_, {}).empty();
}

}  // namespace gcnsim::sim
