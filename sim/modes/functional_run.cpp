#include "sim/modes/functional_run.h"

#include <algorithm>

#include "isa/memory/access_marks.h"

namespace gcnsim::sim {
namespace {

// Time slices, in instructions. A wave yields in case it spins on another of its group, and a group likewise.
constexpr std::int64_t kWaveSlice = 1 << 12;
constexpr std::uint64_t kGroupSlice = 1 << 16;
// Replaces both once groups are known to wait for each other, so that a full device's groups all get a turn quickly.
constexpr int kSliceOfWaiters = 1 << 7;
// A wave that goes on for this long may be waiting for a later group, even if that cannot be proved.
constexpr std::int64_t kLongestWaveApart = 1 << 24;

}  // namespace

FunctionalRun::FunctionalRun(const Job& job, Cycle start)
    : job_(job),
      start_(start),
      turn_(job.device.cu_simds),
      capacity_(occupancy(job.device, job.launch.demand()).groups_on_device),
      end_group_(job.setup.group_count()),
      wave_slice_(kWaveSlice),
      group_slice_(kGroupSlice) {
  job.setup.reset_global_sync();
}

void FunctionalRun::keep_groups_apart(int thread) {
  keeps_groups_apart_ = true;
  first_scratch_slot_ = thread * job_.setup.footprint().waves;
}

void FunctionalRun::start_after(const Statistics& first_groups) {
  statistics_ = first_groups;
  next_group_ = first_groups.counters.groups;
}

void FunctionalRun::resume() {
  const std::uint64_t pause_at = statistics_.instructions + kGroupSlice;
  while (!done() && statistics_.instructions < pause_at) {
    if (resident_.empty()) admit_group();
    Group& group = *resident_.front();
    const std::uint64_t before = statistics_.instructions;
    const bool has_ended = run_slice(group);
    idle_turns_ = statistics_.instructions == before ? idle_turns_ + 1 : 0;
    resident_.pop_front();
    if (has_ended) {
      pool_.give_back(group);
      ++statistics_.counters.groups;
      // So that it looks at a group at the same point, wherever the run started.
      if (keeps_groups_apart_) watchdog_.is_due(statistics_.instructions, finished_groups());
    } else {
      resident_.push_back(&group);
      if (has_room() && !keeps_groups_apart_ && !is_in_a_crew()) admit_group();
      if (idle_turns_ > resident_.size()) watchdog_.report_deadlock(residents());
    }
  }
  job_.machine.float_mode.use({});
  if (!is_in_a_crew()) watch_for_a_hang();
}

void FunctionalRun::watch_for_a_hang() {
  if (watchdog_.is_due(statistics_.instructions, finished_groups()) && watchdog_.examine(residents())) {
    keeps_groups_apart_ = false;
    wave_slice_ = group_slice_ = kSliceOfWaiters;
    while (has_room()) admit_group();
  }
}

void FunctionalRun::admit_group() {
  Group& group = pool_.take([&](Group& made, std::size_t number) {
    made.waves.resize(job_.setup.footprint().waves);
    auto slot = first_scratch_slot_ + static_cast<std::uint32_t>(number * made.waves.size());
    for (Wave& wave : made.waves) wave.context.scratch_slot = slot++;
  });
  const Dim3 id = job_.setup.group_at(next_group_++);
  job_.setup.start_group(group.lds);
  for (int index = 0; index < job_.setup.waves_in(id); ++index) {
    Wave& wave = group.waves[index];
    keeps_groups_apart_ ? job_.setup.start_cleared_wave(wave.context, id, index, group.lds)
                        : job_.setup.start_wave(wave.context, id, index, group.lds);
    if (inspector_ != nullptr) inspector_->start_wave(wave.context);
    wave.state = State::kRunnable;
    wave.instructions = 0;
    ++statistics_.counters.waves;
  }
  resident_.push_back(&group);
}

bool FunctionalRun::run_slice(Group& group) {
  const std::uint64_t slice_end = statistics_.instructions + group_slice_;
  const auto any_is = [&](State state) { return std::ranges::count(group.waves, state, &Wave::state) != 0; };
  while (statistics_.instructions < slice_end) {
    for (Wave& wave : group.waves) {
      if (wave.state == State::kAtGlobalSync && !isa::is_held_at_global_barrier(wave.context.wave))
        wave.state = State::kRunnable;
      if (wave.state != State::kRunnable) continue;
      if (inspector_ == nullptr) {
        run_slice(wave, [&state = wave.context.wave] { isa::step(state); });
      } else {
        run_slice(wave, [&] { inspector_->step(wave.context); });
      }
    }
    if (any_is(State::kRunnable)) continue;
    if (any_is(State::kAtGlobalSync)) return false;
    if (!any_is(State::kAtBarrier)) return true;
    if (inspector_ != nullptr) inspector_->open_barrier(group.waves.front().context);
    for (Wave& wave : group.waves) {
      if (wave.state == State::kAtBarrier) wave.state = State::kRunnable;
    }
  }
  has_preempted_ = true;
  return false;
}

template <typename Step>
void FunctionalRun::run_slice(Wave& wave, Step step) {
  isa::Wave& state = wave.context.wave;
  std::int64_t executed = 0;
  try {
    const auto has_request = [&] {
      return job_.machine.host != nullptr && executed < wave_slice_ + kWaveSlice && job_.machine.host->has_request();
    };
    while ((executed < wave_slice_ || has_request()) && wave.state == State::kRunnable) {
      for (; isa::is_alu(state.next->cost); ++executed) step();
      const isa::Cost cost = state.next->cost;
      if (cost == isa::Cost::kClock) job_.setup.set_clocks(now() + executed * turn_);
      if (cost == isa::Cost::kBarrier) wave.state = State::kAtBarrier;
      if (cost == isa::Cost::kGlobalSync) wave.state = State::kAtGlobalSync;
      if (cost == isa::Cost::kEnd) wave.state = State::kEnded;
      step();
      ++executed;
    }
  } catch (const Fault& fault) {
    throw job_.setup.located(fault, wave.context);
  }
  statistics_.instructions += executed;
  has_preempted_ |= wave.state == State::kRunnable;
  // Every instruction takes at least a turn, so a timed run would have reached the limit too.
  wave.instructions += executed;
  if (wave.instructions > std::min<std::int64_t>(kLongestWaveApart, watchdog_.max_cycles() / turn_ / 2)) {
    if (is_in_a_crew()) throw isa::NeedsOneThread{};
    keeps_groups_apart_ = false;
  }
  if (wave.instructions * turn_ > watchdog_.max_cycles()) watchdog_.give_up(residents());
}

Residents FunctionalRun::residents() const {
  std::vector<ResidentWave> waves;
  for (const Group* group : resident_) {
    // Skips a group just admitted. While there is room there is always one, and it would hide that all others wait.
    if (has_room() && group->waves.front().instructions == 0) continue;
    for (const Wave& wave : group->waves) {
      const bool at_barrier = wave.state == State::kAtBarrier;
      const bool is_held = at_barrier || isa::is_held_at_global_barrier(wave.context.wave);
      if (wave.state != State::kEnded)
        waves.push_back({&wave.context, wave.context.wave.next - (is_held ? 1 : 0), at_barrier});
    }
  }
  return {by_group(std::move(waves)), job_.setup.group_count() - next_group_, has_room(), now()};
}

}  // namespace gcnsim::sim
