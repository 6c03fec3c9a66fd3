#include "sim/sampling/flow.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace gcnsim::sim {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
// Of an instruction, and more than rounding leaves.
constexpr double kNothingLeft = 1e-3;

// Of the launch. A wave this long may be left to run alone at its end.
constexpr double kShareOfAStraggler = 0.3;
constexpr double kLengthOfAStraggler = 4;  // times the mean
constexpr double kCrowdedSpeed = 0.5;
// By which timing differs between waves that do the same.
constexpr double kScatter = 0.02;

}  // namespace

Flow::Flow(const Job& job, const WorkProfile& profile)
    : job_(&job),
      profile_(&profile),
      ranks_(CuAllocator(job.device, job.setup.footprint()).max_waves() / job.device.cu_simds),
      allocator_(job.device, job.setup.footprint()),
      cus_(job.device.cus),
      events_(job.device.cus) {}

double Flow::least_cycles() const {
  // A SIMD seldom issues more than two instructions in a turn.
  const Device& device = job_->device;
  return std::max(profile_->longest_wave() * device.cu_simds, profile_->instructions() / device.cus / 2);
}

double Flow::share_of(double instructions) const {
  // A wave alone takes well over a turn for each instruction.
  return std::min(1.0, 1.5 * instructions * job_->device.cu_simds / least_cycles());
}

double Flow::pivot_of(std::span<const Stretch> strand) const {
  // A wave that waits for memory takes far longer than its instructions suggest.
  double latency = 0;
  for (const Stretch& stretch : strand)
    latency +=
        stretch.instructions * profile_->kinds()[stretch.kind][Resource::kLatency] / std::popcount(stretch.waves);
  const double alone = latency * static_cast<double>(ranks_) / least_cycles();
  const double share = std::max(share_of(wave_length(strand)), std::min(1.0, alone));
  return 1 + capacity() * share * share * share;
}

bool Flow::stragglers_share_a_simd() const {
  return std::ranges::any_of(cus_, [](const Cu& cu) {
    unsigned taken = 0;
    for (const Strand& strand : cu.strands) {
      for (unsigned left = strand.is_straggler ? strand.waves : 0; left != 0; left &= left - 1) {
        const unsigned simd = 1U << strand.place.simds[std::countr_zero(left)];
        if ((std::exchange(taken, taken | simd) & simd) != 0) return true;
      }
    }
    return false;
  });
}

std::vector<Flow::Strand> Flow::strands() const {
  std::vector<Strand> all;
  for (const Cu& cu : cus_) all.insert(all.end(), cu.strands.begin(), cu.strands.end());
  std::ranges::stable_sort(all, {}, &Strand::group);
  return all;
}

double Flow::grain(double affordable) const {
  double sum = 0;
  for (const Cu& cu : cus_) {
    for (const Strand& strand : cu.strands) {
      // Short strands can go through their phases in convoy, which shows only in whole lives.
      double life = strand.before;
      for (const Stretch* stretch = strand.stretch; stretch <= strand.last; ++stretch) life += stretch->instructions;
      sum += life * resident_waves_ <= affordable * strand.wave_count ? life : strand.stretch->grain;
    }
  }
  return sum;
}

Dispatcher::Midway Flow::midway(std::span<const Strand> strands) const {
  Dispatcher::Midway midway{allocator_, next_group_};
  for (const Strand& strand : strands) {
    if (midway.groups.empty() || midway.groups.back().position != strand.group)
      midway.groups.push_back({strand.group, strand.place, 0, {}});
    Dispatcher::Midway::Group& group = midway.groups.back();
    group.waves |= strand.waves;
    for (const Slot& slot : cus_[strand.place.cu].slots) {
      if (slot.group == strand.group) group.slots[slot.wave] = slot.number;
    }
  }
  return midway;
}

// Arrivals and departures

DeviceAllocator::Place Flow::take_place() {
  while (next_run().end <= next_group_) ++run_;
  return allocator_.take_group(job_->setup.waves_in(job_->setup.group_at(next_group_)));
}

std::uint64_t Flow::add_group(const DeviceAllocator::Place& place) {
  const WorkProfile::Pattern& pattern = next_run().pattern;
  Cu& cu = cus_[place.cu];
  const double mean_length = profile_->instructions() / static_cast<double>(profile_->waves());
  int long_waves = 0;
  for (std::uint32_t index = 0; index < pattern.strands; ++index) {
    const std::span<const Stretch> stretches = profile_->strand(pattern.first_strand + index);
    const double share = share_of(wave_length(stretches));
    const bool is_straggler = share > kShareOfAStraggler && wave_length(stretches) > kLengthOfAStraggler * mean_length;
    if (is_straggler) long_waves += std::popcount(std::ranges::max(stretches, {}, &Stretch::instructions).waves);
    cu.strands.push_back({.stretch = &stretches.front(),
                          .last = &stretches.back(),
                          .pivot = static_cast<float>(pivot_of(stretches)),
                          .is_straggler = is_straggler,
                          .group = next_group_,
                          .place = place,
                          .members = stretches.front().waves,
                          .waves = stretches.front().waves,
                          .wave_count = static_cast<std::uint8_t>(std::popcount(stretches.front().waves))});
    Strand& added = cu.strands.back();
    resident_waves_ += added.wave_count;
    if (chance_.seed == 0) continue;
    draw_luck(added);
    added.is_crowded = chance_.crowds_long_groups && is_straggler && long_waves > 1;
  }
  const int waves = job_->launch.scratch_bytes == 0 ? 0 : job_->setup.waves_in(job_->setup.group_at(next_group_));
  for (int wave = 0; wave < waves; ++wave) cu.slots.push_back({next_group_, wave, allocator_.take_slot()});
  return next_group_++;
}

bool Flow::free_waves(Cu& cu, std::size_t index, WaveMask waves) {
  Strand& strand = cu.strands[index];
  const auto is_of_group = [&](std::size_t other) {
    return other < cu.strands.size() && cu.strands[other].group == strand.group;
  };
  const bool is_alone = !is_of_group(index - 1) && !is_of_group(index + 1);
  for (unsigned left = waves & strand.waves; left != 0; left &= left - 1) {
    const int wave = std::countr_zero(left);
    strand.waves &= ~(1U << wave);
    --strand.wave_count;
    --resident_waves_;
    allocator_.free_wave(strand.place.cu, strand.place.simds[wave], is_alone && strand.waves == 0);
    const auto slot =
        std::ranges::find_if(cu.slots, [&](const Slot& one) { return one.group == strand.group && one.wave == wave; });
    if (slot == cu.slots.end()) continue;
    allocator_.free_slot(slot->number);
    cu.slots.erase(slot);
  }
  if (strand.waves != 0) return false;
  cu.strands.erase(cu.strands.begin() + static_cast<std::ptrdiff_t>(index));
  return true;
}

void Flow::leave_to_chance(Chance chance) {
  chance_ = chance;
  for (Cu& cu : cus_) {
    for (Strand& strand : cu.strands) draw_luck(strand);
  }
}

void Flow::draw_luck(Strand& strand) const {
  // A straggler's own speed is measured.
  if (chance_.seed == 0 || strand.is_straggler) return;
  std::uint64_t bits = chance_.seed;
  for (const std::uint64_t value : {strand.group, std::uint64_t{strand.members}, strand.group}) sign(bits, value);
  strand.luck = static_cast<float>(1 + kScatter * (std::ldexp(static_cast<std::uint32_t>(bits), -31) - 1));
}

void Flow::rank(Cu& cu) {
  constexpr std::size_t kMostSimds = 8;
  std::array<int, kMostSimds> waves{};
  for (Strand& strand : cu.strands) {
    int sum = 0;
    for (unsigned left = strand.waves; left != 0; left &= left - 1)
      sum += waves[strand.place.simds[std::countr_zero(left)]]++;
    strand.rank =
        static_cast<std::uint8_t>(strand.wave_count == 1 ? sum : (sum + strand.wave_count / 2) / strand.wave_count);
  }
}

inline void Flow::book(const Strand& strand, double instructions, double cycles, Ledger& ledger) {
  const Effort effort{instructions * strand.stretch->weight, cycles * strand.wave_count};
  ledger.cells[ledger.cell(strand.stretch->kind, strand.rank)].add(effort);
  ledger.pivotal[strand.stretch->kind].add(effort, strand.pivot);
  ledger.guessed += effort.wave_cycles * strand.pivot * strand.guessed;
  ledger.wave_cycles += effort.wave_cycles;
  ledger.instructions += instructions;
}

// Moving at measured speeds

void Flow::advance(int cu, double time, Ledger& ledger) {
  Cu& unit = cus_[cu];
  const double cycles = time - std::exchange(unit.time, time);
  if (cycles <= 0 || unit.strands.empty()) return;
  ledger.cu_cycles += cycles;
  for (Strand& strand : unit.strands) {
    strand.done += strand.speed * cycles;
    book(strand, strand.speed * cycles, cycles, ledger);
  }
}

void Flow::plan(int cu, const Speeds& speeds) {
  Cu& unit = cus_[cu];
  for (std::size_t index = unit.strands.size(); index-- > 0;) {
    Strand& strand = unit.strands[index];
    if (strand.done < strand.stretch->instructions - kNothingLeft) continue;
    if (strand.stretch == strand.last) {
      free_waves(unit, index, strand.waves);
      continue;
    }
    strand.before += strand.stretch++->instructions;
    strand.done = 0;
    free_waves(unit, index, ~strand.stretch->waves);
  }
  rank(unit);
  double soonest = kEndless;
  for (Strand& strand : unit.strands) {
    const Speeds::Speed& speed = speeds.at(strand.stretch->kind * ranks_ + strand.rank);
    strand.speed = speed.work_per_cycle * strand.wave_count / strand.stretch->weight;
    if (next_group_ < profile_->groups()) strand.speed *= strand.luck;
    if (strand.is_crowded) strand.speed *= kCrowdedSpeed;
    if (strand.pivot > 2) strand.speed *= speeds.factor_for(strand.pivot);
    strand.guessed = static_cast<float>(speed.guessed);
    soonest = std::min(soonest, (strand.stretch->instructions - strand.done) / strand.speed);
  }
  events_[cu] = unit.time + soonest;
}

void Flow::run(const Speeds& speeds, double cycles, Ledger& ledger, double uneventful_cycles) {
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
      advance(cu, now_, ledger);
      plan(cu, speeds);
    } else if (now_ == placing) {
      const DeviceAllocator::Place place = take_place();
      const int waves_before = resident_waves_;
      advance(place.cu, now_, ledger);
      add_group(place);
      dispatcher_free_at_ = now_ + static_cast<double>(dispatch_cycles(job_->device, resident_waves_ - waves_before));
      plan(place.cu, speeds);
    } else {
      break;
    }
  }
  for (int cu = 0; cu < cus; ++cu) advance(cu, now_, ledger);
  ledger.cycles += now_;
}

Flow::LikeGroups Flow::like_groups() const {
  const std::uint64_t run_start = run_ == 0 ? 0 : profile_->runs()[run_ - 1].end;
  const auto has_older = [&](const Cu& cu) { return !cu.strands.empty() && cu.strands.front().group < run_start; };
  if (std::ranges::any_of(cus_, has_older)) return {};
  return {next_run().end - next_group_, static_cast<double>(next_run().pattern.instructions),
          static_cast<double>(resident_waves_) / job_->setup.footprint().waves};
}

// Following a timed run

void Flow::restart_clock() {
  dispatcher_free_at_ -= std::exchange(now_, 0);
  for (Cu& cu : cus_) cu.time = 0;
}

inline void Flow::follow(Strand& strand, double position, double cycles, Ledger& ledger) {
  strand.guessed = 0;
  const double instructions = position - strand.position();
  if (instructions <= 0) {
    strand.done += instructions;
    book(strand, instructions, cycles, ledger);
  }
  for (double left = instructions; left > 0;) {
    const bool is_last = strand.stretch == strand.last;
    const double part = is_last ? left : std::min(left, strand.stretch->instructions - strand.done);
    book(strand, part, cycles * part / instructions, ledger);
    strand.done += part;
    left -= part;
    if (left <= 0) break;
    strand.before += strand.stretch++->instructions;
    strand.done = 0;
  }
}

void Flow::follow(int cu, double time, const Position& position, Ledger& ledger) {
  Cu& unit = cus_[cu];
  const double cycles = std::max(0.0, time - unit.time);
  unit.time += cycles;
  if (!unit.strands.empty()) ledger.cu_cycles += cycles;
  rank(unit);
  for (Strand& strand : unit.strands) follow(strand, position(strand), cycles, ledger);
}

void Flow::catch_up(int cu, std::uint64_t group, const Position& position, Ledger& ledger) {
  for (Strand& strand : cus_[cu].strands) {
    if (strand.group == group) follow(strand, position(strand), 0, ledger);
  }
}

void Flow::follow_all(double time, const Position& position, Ledger& ledger) {
  for (int cu = 0; cu < std::ssize(cus_); ++cu) follow(cu, time, position, ledger);
  ledger.cycles += time - std::exchange(now_, time);
  dispatcher_free_at_ = time;
}

bool Flow::free_wave(int cu, std::uint64_t group, int wave) {
  std::vector<Strand>& strands = cus_[cu].strands;
  const auto strand =
      std::ranges::find_if(strands, [&](const Strand& one) { return one.group == group && has_wave(one.waves, wave); });
  const bool is_at_end = strand->stretch == strand->last && std::abs(strand->done - strand->last->instructions) < 1;
  return !free_waves(cus_[cu], strand - strands.begin(), 1U << wave) || is_at_end;
}

}  // namespace gcnsim::sim
