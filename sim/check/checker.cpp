#include "sim/check/checker.h"

#include <fmt/format.h>

#include <bit>
#include <deque>

#include "sim/check/lds_history.h"
#include "sim/check/outstanding_accesses.h"
#include "sim/check/shadow_wave.h"
#include "sim/check/wait_states.h"
#include "sim/launch/communication.h"
#include "sim/modes/functional_run.h"
#include "sim/sampling/quasi_random_order.h"

namespace gcnsim::sim {
namespace {

// In a sampled launch, checking stops once the checked groups total this many instructions.
constexpr std::uint64_t kCheckedSample = 5'000'000;

class Checker final : public FunctionalRun::Inspector {
 public:
  Checker(const Job& job, Author author, isa::Address spare_scratch)
      : job_(job),
        author_(author),
        shadow_setup_(job.device, job.launch, job.machine, spare_scratch),
        findings_(job.setup),
        hazards_(isa::hazard_rules(job.launch.program->target())) {
    for (const isa::Instruction& instruction : job.launch.program->instructions())
      facts_.push_back({isa::register_use(instruction), isa::HazardRoles(hazards_, instruction)});
  }

  void start_wave(WaveContext& context) override {
    const std::size_t group_waves = job_.setup.footprint().waves;
    while (groups_.size() <= context.scratch_slot / group_waves) groups_.push_back({LdsHistory(findings_)});
    Group& group = group_of(context);
    if (context.index_in_group == 0) {
      group.active_waves = job_.setup.waves_in(context.group);
      group.history.start_group(context.wave.lds.size(), group.active_waves);
      group.shadows.start(context.wave.lds.size());
    }
    if (std::ssize(group.waves) == context.index_in_group) {
      group.waves.push_back({OutstandingAccesses(job_.device.target->generation, findings_),
                             WaitStates(job_.launch.program->target(), hazards_, findings_),
                             ShadowWave(shadow_setup_, author_, findings_)});
    }
    Wave& wave = group.waves[context.index_in_group];
    wave.outstanding.clear();
    wave.wait_states.clear();
    wave.shadow.start(context, group.shadows);
    wave.executed = 0;
  }

  void step(WaveContext& context) override {
    Group& group = group_of(context);
    Wave& wave = group.waves[context.index_in_group];
    const isa::Instruction& instruction = *context.wave.next;
    const Facts& facts = facts_[&instruction - job_.launch.program->instructions().data()];
    wave.outstanding.check(context, instruction, facts.use);
    wave.wait_states.check(context, instruction, facts.roles);

    isa::MemoryAccess& record = job_.machine.access;
    record.memory_lanes = record.lds_lanes = record.dropped_lanes = 0;  // in case the instruction is skipped
    wave.shadow.step(facts.use);
    const std::uint64_t number = wave.executed++;
    wave.outstanding.note(context.wave, instruction, number);
    if (!isa::is_memory(instruction.cost)) return;
    check_ranges(context, instruction);
    if (record.lds_lanes != 0 && !instruction.memory.gds) group.history.note(context, instruction, number);
  }

  void open_barrier(const WaveContext& member) override {
    Group& group = group_of(member);
    for (int index = 0; index < group.active_waves; ++index) {
      const Wave& wave = group.waves[index];
      group.history.pass_barrier(index, wave.outstanding.oldest_in_lds().value_or(wave.executed), wave.executed);
    }
  }

  // Checks these groups, and returns the number of instructions executed.
  std::uint64_t check(const WaveSetup& groups) {
    FunctionalRun run(job_.part(groups, job_.device), 0, *this);
    while (!run.done()) {
      run.resume();
      job_.report(run.finished_groups(), groups.group_count());
    }
    checked_groups_ += groups.group_count();
    return run.statistics().instructions;
  }

  CheckReport report() const {
    return {findings_.all(), checked_groups_, job_.setup.group_count(), job_.options.names.check};
  }

 private:
  struct Facts {
    isa::RegisterUse use;
    isa::HazardRoles roles;
  };
  struct Wave {
    OutstandingAccesses outstanding;
    WaitStates wait_states;
    ShadowWave shadow;
    std::uint64_t executed = 0;
  };
  struct Group {
    LdsHistory history;
    ShadowGroup shadows;
    std::deque<Wave> waves;
    int active_waves = 0;
  };

  Group& group_of(const WaveContext& context) { return groups_[context.scratch_slot / job_.setup.footprint().waves]; }

  void check_ranges(const WaveContext& context, const isa::Instruction& instruction) {
    const isa::MemoryAccess& record = job_.machine.access;
    const auto warn = [&](int lane, const auto& cause) {
      findings_.add(Defect::kOutOfRange, instruction,
                    [&] { return cause() + findings_.line("in", context, instruction, lane); });
    };
    // The hardware rounds an LDS allocation up, so an access just past the kernel's size may happen to work.
    const auto own_bytes = static_cast<std::uint64_t>(job_.launch.lds_bytes);
    std::optional<std::pair<int, std::uint32_t>> beyond;
    if (!instruction.memory.gds) {
      for_each_lds_run(record, [&](int lane, std::uint32_t address, std::uint64_t bytes) {
        if (!beyond && address + bytes > own_bytes) beyond = {lane, address};
      });
    }
    if (beyond) {
      return warn(beyond->first, [&] {
        return fmt::format("an access of {} bytes at byte {} of LDS is outside the group's {} bytes", record.bytes,
                           static_cast<std::int32_t>(beyond->second), own_bytes);
      });
    }
    if (record.dropped_lanes == 0) return;
    warn(std::countr_zero(record.dropped_lanes), [&] {
      const bool is_ds = instruction.encoding() == isa::Encoding::kDs;
      return fmt::format("an access is {}, so it reads 0 or stores nothing",
                         is_ds ? "beyond the limit in M0" : "outside its buffer's range");
    });
  }

  const Job& job_;
  Author author_;
  WaveSetup shadow_setup_;
  Findings findings_;
  std::vector<isa::HazardRule> hazards_;
  std::vector<Facts> facts_;
  std::deque<Group> groups_;  // one for each resident group
  std::uint64_t checked_groups_ = 0;
};

// Checks the first and last groups, where most edge mistakes show, and then groups from all over the grid.
void check_sample(const Job& job, Checker& checker) {
  QuasiRandomOrder groups(job.launch.groups());
  std::uint64_t instructions = 0;
  for (const std::uint64_t end : {std::uint64_t{0}, job.setup.group_count() - 1}) {
    if (groups.take(end)) instructions += checker.check(job.setup.only({end}));
  }
  while (instructions < kCheckedSample) {
    const std::optional<std::uint64_t> group = groups.next();
    if (!group) return;
    instructions += checker.check(job.setup.only({*group}));
  }
}

void check_all(const Job& job, Checker& checker) { checker.check(job.setup); }

CheckReport check_and_undo(const Job& job, Author author, isa::Address spare_scratch,
                           void (*check_groups)(const Job&, Checker&)) {
  const isa::AddressSpace::Trial trial(job.machine.memory);
  Checker checker(job, author, spare_scratch);
  try {
    check_groups(job, checker);
  } catch (const SampleWaits&) {
    throw;
  } catch (const Fault& fault) {
    const CheckReport so_far = checker.report();
    if (so_far.findings.empty()) throw;
    throw fault.reworded(fmt::format("{}\n\nBefore that, {}", fault.what(), so_far.text()));
  }
  return checker.report();
}

}  // namespace

CheckReport check_job(const Job& job, Author author, isa::Address spare_scratch) {
  std::vector<std::byte> gds(job.machine.gds.begin(), job.machine.gds.end());
  job.machine.gds = gds;
  job.machine.record_accesses = true;
  const bool may_sample = job.options.mode == Mode::kSampled && find_communication(job.launch) == nullptr;
  try {
    return check_and_undo(job, author, spare_scratch, may_sample ? check_sample : check_all);
  } catch (const SampleWaits&) {
    return check_and_undo(job, author, spare_scratch, check_all);
  }
}

}  // namespace gcnsim::sim
