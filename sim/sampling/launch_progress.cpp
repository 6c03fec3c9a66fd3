#include "sim/sampling/launch_progress.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace gcnsim::sim {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
// A phase is finished when less than this part of an instruction is left, which absorbs rounding.
constexpr double kNothingLeft = 1e-3;

// A straggler takes more than this share of the launch, so it may be left to run alone at the end.
constexpr double kShareOfAStraggler = 0.3;
constexpr double kLengthOfAStraggler = 4;  // times the mean
constexpr double kCrowdedSpeed = 0.5;
// The share by which speeds differ between waves that do the same work.
constexpr double kScatter = 0.02;

}  // namespace

LaunchProgress::LaunchProgress(const Job& job, const WorkProfile& profile)
    : job_(&job),
      profile_(&profile),
      ranks_(waves_that_fit(job.device, job.setup.footprint()) / job.device.cu_simds),
      allocator_(job.device, job.setup.footprint()),
      cus_(job.device.cus),
      events_(job.device.cus) {}

double LaunchProgress::least_cycles() const {
  // A SIMD seldom issues more than two instructions in a turn.
  const Device& device = job_->device;
  return std::max(profile_->longest_wave() * device.cu_simds, profile_->instructions() / device.cus / 2);
}

double LaunchProgress::share_of(double instructions) const {
  // A wave alone takes well over a turn for each instruction.
  return std::min(1.0, 1.5 * instructions * job_->device.cu_simds / least_cycles());
}

double LaunchProgress::pivot_of(std::span<const Phase> task) const {
  // A wave that waits for memory takes far longer than its instructions suggest.
  double latency = 0;
  for (const Phase& phase : task)
    latency += phase.instructions * profile_->kinds()[phase.kind][Resource::kLatency] / std::popcount(phase.waves);
  const double alone = latency * static_cast<double>(ranks_) / least_cycles();
  const double share = std::max(share_of(wave_length(task)), std::min(1.0, alone));
  return 1 + capacity() * share * share * share;
}

bool LaunchProgress::stragglers_share_a_simd() const {
  return std::ranges::any_of(cus_, [](const Cu& cu) {
    unsigned taken = 0;
    for (const Task& task : cu.tasks) {
      for (unsigned left = task.is_straggler ? task.waves : 0; left != 0; left &= left - 1) {
        const unsigned simd = 1U << task.place.simds[std::countr_zero(left)];
        if ((std::exchange(taken, taken | simd) & simd) != 0) return true;
      }
    }
    return false;
  });
}

std::vector<LaunchProgress::Task> LaunchProgress::tasks() const {
  std::vector<Task> all;
  for (const Cu& cu : cus_) all.insert(all.end(), cu.tasks.begin(), cu.tasks.end());
  std::ranges::stable_sort(all, {}, &Task::group);
  return all;
}

double LaunchProgress::grain(double affordable) const {
  double sum = 0;
  for (const Cu& cu : cus_) {
    for (const Task& task : cu.tasks) {
      // Short tasks can go through their phases in convoy, which shows only in whole lives.
      double life = task.before;
      for (const Phase* phase = task.phase; phase <= task.last; ++phase) life += phase->instructions;
      sum += life * resident_waves_ <= affordable * task.wave_count ? life : task.phase->grain;
    }
  }
  return sum;
}

Dispatcher::Midway LaunchProgress::midway(std::span<const Task> tasks) const {
  Dispatcher::Midway midway{allocator_, next_group_};
  for (const Task& task : tasks) {
    if (midway.groups.empty() || midway.groups.back().position != task.group)
      midway.groups.push_back({task.group, task.place, 0, {}});
    Dispatcher::Midway::Group& group = midway.groups.back();
    group.waves |= task.waves;
    for (const Slot& slot : cus_[task.place.cu].slots) {
      if (slot.group == task.group) group.slots[slot.wave] = slot.number;
    }
  }
  return midway;
}

// Placing groups and freeing waves

DeviceAllocator::Place LaunchProgress::take_place() {
  while (next_run().end <= next_group_) ++run_;
  return allocator_.take_group(job_->setup.waves_in(job_->setup.group_at(next_group_)));
}

std::uint64_t LaunchProgress::add_group(const DeviceAllocator::Place& place) {
  const WorkProfile::Pattern& pattern = next_run().pattern;
  Cu& cu = cus_[place.cu];
  const double mean_length = profile_->instructions() / static_cast<double>(profile_->waves());
  int long_waves = 0;
  for (std::uint32_t index = 0; index < pattern.tasks; ++index) {
    const std::span<const Phase> phases = profile_->task(pattern.first_task + index);
    const double share = share_of(wave_length(phases));
    const bool is_straggler = share > kShareOfAStraggler && wave_length(phases) > kLengthOfAStraggler * mean_length;
    if (is_straggler) long_waves += std::popcount(std::ranges::max(phases, {}, &Phase::instructions).waves);
    cu.tasks.push_back({.phase = &phases.front(),
                        .last = &phases.back(),
                        .pivot = static_cast<float>(pivot_of(phases)),
                        .is_straggler = is_straggler,
                        .group = next_group_,
                        .place = place,
                        .members = phases.front().waves,
                        .waves = phases.front().waves,
                        .wave_count = static_cast<std::uint8_t>(std::popcount(phases.front().waves))});
    Task& added = cu.tasks.back();
    resident_waves_ += added.wave_count;
    if (perturbation_.seed == 0) continue;
    draw_jitter(added);
    added.is_crowded = perturbation_.crowds_long_groups && is_straggler && long_waves > 1;
  }
  const int waves = job_->launch.scratch_bytes == 0 ? 0 : job_->setup.waves_in(job_->setup.group_at(next_group_));
  for (int wave = 0; wave < waves; ++wave)
    cu.slots.push_back({next_group_, wave, allocator_.placer().take_slot(place.cu)});
  return next_group_++;
}

bool LaunchProgress::free_waves(Cu& cu, std::size_t index, WaveMask waves) {
  Task& task = cu.tasks[index];
  const auto is_of_group = [&](std::size_t other) {
    return other < cu.tasks.size() && cu.tasks[other].group == task.group;
  };
  const bool is_alone = !is_of_group(index - 1) && !is_of_group(index + 1);
  for (unsigned left = waves & task.waves; left != 0; left &= left - 1) {
    const int wave = std::countr_zero(left);
    task.waves &= ~(1U << wave);
    --task.wave_count;
    --resident_waves_;
    allocator_.free_wave(
        {task.place.cu, task.place.simds[wave], job_->setup.footprint().vgprs, is_alone && task.waves == 0});
    const auto slot =
        std::ranges::find_if(cu.slots, [&](const Slot& one) { return one.group == task.group && one.wave == wave; });
    if (slot == cu.slots.end()) continue;
    allocator_.placer().free_slot(task.place.cu, slot->number);
    cu.slots.erase(slot);
  }
  if (task.waves != 0) return false;
  cu.tasks.erase(cu.tasks.begin() + static_cast<std::ptrdiff_t>(index));
  return true;
}

double LaunchProgress::start_out_of_step(std::span<const double> cycles_by_kind) {
  while (next_group_ < profile_->groups() && allocator_.has_room()) place_group();
  const auto cycles_of = [&](const Phase& phase) {
    return cycles_by_kind[phase.kind] * phase.weight * phase.instructions / std::popcount(phase.waves);
  };
  double instructions = 0;
  for (Cu& cu : cus_) {
    for (std::size_t index = 0; index < cu.tasks.size(); ++index) {
      Task& task = cu.tasks[index];
      const double life = std::transform_reduce(task.phase, task.last + 1, 0.0, std::plus(), cycles_of);
      double age = life * (1 - (static_cast<double>(task.group) + 0.5) / static_cast<double>(next_group_));
      for (; task.phase != task.last && age >= cycles_of(*task.phase); ++task.phase) {
        age -= cycles_of(*task.phase);
        task.before += task.phase->instructions;
      }
      task.done = task.phase->instructions * age / cycles_of(*task.phase);
      instructions += task.position();
      free_waves(cu, index, ~task.phase->waves);
    }
  }
  return instructions;
}

void LaunchProgress::perturb(Perturbation perturbation) {
  perturbation_ = perturbation;
  for (Cu& cu : cus_) {
    for (Task& task : cu.tasks) draw_jitter(task);
  }
}

void LaunchProgress::draw_jitter(Task& task) const {
  // A straggler gets no jitter, since its own speed is measured.
  if (perturbation_.seed == 0 || task.is_straggler) return;
  std::uint64_t bits = perturbation_.seed;
  for (const std::uint64_t value : {task.group, std::uint64_t{task.members}, task.group}) sign(bits, value);
  task.jitter = static_cast<float>(1 + kScatter * (std::ldexp(static_cast<std::uint32_t>(bits), -31) - 1));
}

void LaunchProgress::rank(Cu& cu) {
  constexpr std::size_t kMostSimds = 8;
  std::array<int, kMostSimds> waves{};
  for (Task& task : cu.tasks) {
    int sum = 0;
    for (unsigned left = task.waves; left != 0; left &= left - 1)
      sum += waves[task.place.simds[std::countr_zero(left)]]++;
    task.rank = static_cast<std::uint8_t>(task.wave_count == 1 ? sum : (sum + task.wave_count / 2) / task.wave_count);
  }
}

inline void LaunchProgress::book(const Task& task, double instructions, double cycles, WorkTotals& totals) {
  const Effort effort{instructions * task.phase->weight, cycles * task.wave_count};
  totals.cells[totals.cell(task.phase->kind, task.rank)].add(effort);
  totals.pivotal[task.phase->kind].add(effort, task.pivot);
  totals.guessed += effort.wave_cycles * task.pivot * task.guessed;
  totals.wave_cycles += effort.wave_cycles;
  totals.instructions += instructions;
}

// Moving at measured speeds

void LaunchProgress::advance(int cu, double time, WorkTotals& totals) {
  Cu& unit = cus_[cu];
  const double cycles = time - std::exchange(unit.time, time);
  if (cycles <= 0 || unit.tasks.empty()) return;
  totals.cu_cycles += cycles;
  for (Task& task : unit.tasks) {
    task.done += task.speed * cycles;
    book(task, task.speed * cycles, cycles, totals);
  }
}

void LaunchProgress::plan(int cu, const Speeds& speeds) {
  Cu& unit = cus_[cu];
  for (std::size_t index = unit.tasks.size(); index-- > 0;) {
    Task& task = unit.tasks[index];
    if (task.done < task.phase->instructions - kNothingLeft) continue;
    if (task.phase == task.last) {
      free_waves(unit, index, task.waves);
      continue;
    }
    task.before += task.phase++->instructions;
    task.done = 0;
    free_waves(unit, index, ~task.phase->waves);
  }
  rank(unit);
  double soonest = kEndless;
  for (Task& task : unit.tasks) {
    const Speeds::Speed& speed = speeds.at(task.phase->kind * ranks_ + task.rank);
    task.speed = speed.work_per_cycle * task.wave_count / task.phase->weight;
    if (next_group_ < profile_->groups()) task.speed *= task.jitter;
    if (task.is_crowded) task.speed *= kCrowdedSpeed;
    if (task.pivot > 2) task.speed *= speeds.factor_for(task.pivot);
    task.guessed = static_cast<float>(speed.guessed);
    soonest = std::min(soonest, (task.phase->instructions - task.done) / task.speed);
  }
  events_[cu] = unit.time + soonest;
}

void LaunchProgress::run(const Speeds& speeds, double cycles, WorkTotals& totals, double uneventful_cycles) {
  restart_clock();
  const auto cus = static_cast<int>(cus_.size());
  for (int cu = 0; cu < cus; ++cu) plan(cu, speeds);
  const auto can_place = [&] { return next_group_ < profile_->groups() && allocator_.has_room(); };
  if (!can_place()) cycles = std::max(cycles, std::min(uneventful_cycles, std::ranges::min(events_)));

  while (!done()) {
    const auto event = std::ranges::min_element(events_);
    const double placing = can_place() ? std::max(now_, dispatcher_free_at_) : kEndless;
    now_ = std::min({*event, placing, cycles});
    if (now_ == *event) {
      const auto cu = static_cast<int>(event - events_.begin());
      advance(cu, now_, totals);
      plan(cu, speeds);
    } else if (now_ == placing) {
      const DeviceAllocator::Place place = take_place();
      const int waves_before = resident_waves_;
      advance(place.cu, now_, totals);
      add_group(place);
      dispatcher_free_at_ = now_ + static_cast<double>(allocator_.dispatch_cycles(resident_waves_ - waves_before));
      plan(place.cu, speeds);
    } else {
      break;
    }
  }
  for (int cu = 0; cu < cus; ++cu) advance(cu, now_, totals);
  totals.cycles += now_;
}

LaunchProgress::LikeGroups LaunchProgress::like_groups() const {
  const std::uint64_t run_start = run_ == 0 ? 0 : profile_->runs()[run_ - 1].end;
  const auto has_older = [&](const Cu& cu) { return !cu.tasks.empty() && cu.tasks.front().group < run_start; };
  if (std::ranges::any_of(cus_, has_older)) return {};
  return {next_run().end - next_group_, static_cast<double>(next_run().pattern.instructions),
          static_cast<double>(resident_waves_) / job_->setup.footprint().waves};
}

// Following a timed run

void LaunchProgress::restart_clock() {
  dispatcher_free_at_ -= std::exchange(now_, 0);
  for (Cu& cu : cus_) cu.time = 0;
}

inline void LaunchProgress::follow(Task& task, double position, double cycles, WorkTotals& totals) {
  task.guessed = 0;
  const double instructions = position - task.position();
  if (instructions <= 0) {
    task.done += instructions;
    book(task, instructions, cycles, totals);
  }
  for (double left = instructions; left > 0;) {
    const bool is_last = task.phase == task.last;
    const double part = is_last ? left : std::min(left, task.phase->instructions - task.done);
    book(task, part, cycles * part / instructions, totals);
    task.done += part;
    left -= part;
    if (left <= 0) break;
    task.before += task.phase++->instructions;
    task.done = 0;
  }
}

void LaunchProgress::follow(int cu, double time, const Position& position, WorkTotals& totals) {
  Cu& unit = cus_[cu];
  const double cycles = std::max(0.0, time - unit.time);
  unit.time += cycles;
  if (!unit.tasks.empty()) totals.cu_cycles += cycles;
  rank(unit);
  for (Task& task : unit.tasks) follow(task, position(task), cycles, totals);
}

void LaunchProgress::catch_up(int cu, std::uint64_t group, const Position& position, WorkTotals& totals) {
  for (Task& task : cus_[cu].tasks) {
    if (task.group == group) follow(task, position(task), 0, totals);
  }
}

void LaunchProgress::follow_all(double time, const Position& position, WorkTotals& totals) {
  for (int cu = 0; cu < std::ssize(cus_); ++cu) follow(cu, time, position, totals);
  totals.cycles += time - std::exchange(now_, time);
  dispatcher_free_at_ = time;
}

bool LaunchProgress::free_wave(int cu, std::uint64_t group, int wave) {
  std::vector<Task>& tasks = cus_[cu].tasks;
  const auto task =
      std::ranges::find_if(tasks, [&](const Task& one) { return one.group == group && has_wave(one.waves, wave); });
  const bool is_at_end = task->phase == task->last && std::abs(task->done - task->last->instructions) < 1;
  return !free_waves(cus_[cu], task - tasks.begin(), 1U << wave) || is_at_end;
}

}  // namespace gcnsim::sim
