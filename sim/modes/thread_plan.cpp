#include "sim/modes/thread_plan.h"

#include <algorithm>

#include "isa/analysis/control_flow.h"
#include "sim/launch/communication.h"
#include "sim/launch/event_observers.h"
#include "sim/modes/functional_run.h"
#include "sim/policies/catalogue.h"
#include "sim/policies/plugin.h"
#include "sim/threads/crew.h"
#include "sim/threads/host_threads.h"

namespace gcnsim::sim {
namespace {

constexpr int kMembersForAThread = 4;             // so that one whose CUs have little to do can help the others
constexpr std::uint64_t kLongestProbe = 250'000;  // in instructions

// Additions commute with additions, but not with maxima.
bool atomics_commute(std::span<const isa::Instruction* const> code) {
  const isa::Opcode* only = nullptr;
  return std::ranges::all_of(code, [&](const isa::Instruction* one) {
    if (one->cost != isa::Cost::kVectorAtomic && one->cost != isa::Cost::kScalarAtomic) return true;
    if (only == nullptr) only = one->opcode;
    return one->opcode == only && only->has(isa::Trait::kCommutes);
  });
}

// A spill policy is no decision of a run's.
template <typename Interface>
bool is_outside(std::string_view name) {
  if constexpr (requires { Interface::kDecision; }) return !file_of(find_policy(Interface::kDecision, name)).empty();
  return false;
}

bool uses_a_plugin(const Device& device) {
  bool uses_one = false;
#define GCNSIM_CHOICE(field, key, Interface, ...) uses_one |= is_outside<Interface>(device.field);
#include "sim/device/choices.def"
#undef GCNSIM_CHOICE
  return uses_one;
}

// Whether one member of a crew runs all the CUs that the observer watches, in the order that one thread would.
bool watches_one_cluster(const Observer& observer, const Device& device) {
  std::set<int> clusters;
  for (int cu = 0; cu < device.cus; ++cu)
    if (observer.watches(cu)) clusters.insert(cu / device.icache_cus);
  return clusters.size() <= 1;
}

// Event observers and the allocation policy each have one object for the whole device, and a plug-in may have globals.
bool cus_share_only_l2(const Job& job) {
  const Observer* observer = job.options.observer;
  return (observer == nullptr || watches_one_cluster(*observer, job.device)) && !EventObservers::are_wanted(job) &&
         !(has_outside_policies() && uses_a_plugin(job.device)) && job.device.allocation == kFirstFit;
}

int most_threads(const Job& job, Mode mode) {
  const std::uint64_t parts = mode == Mode::kFunctional
                                  ? occupancy(job.device, job.launch.demand()).groups_on_device
                                  : (cus_share_only_l2(job) ? divide_up(job.device.cus, job.device.icache_cus) : 1);
  const std::uint64_t allowed = usable_threads(job.options.threads);
  // Each member tallies every instruction of the program.
  constexpr std::uint64_t kMostTallyBytes = 256 << 20;
  const std::uint64_t tally_bytes = kMembersForAThread * sizeof(Tally) * job.launch.program->instructions().size();
  const bool tallies = mode != Mode::kFunctional && job.options.observer != nullptr;
  const std::uint64_t affordable = tallies ? 1 + kMostTallyBytes / tally_bytes : allowed;
  return static_cast<int>(std::min({parts, job.setup.group_count(), allowed, affordable}));
}

std::set<const isa::Buffer*> all_buffers(const isa::AddressSpace& memory) {
  std::set<const isa::Buffer*> buffers;
  for (const auto& [address, buffer] : memory.buffers()) buffers.insert(buffer.get());
  return buffers;
}

}  // namespace

bool has_independent_groups(const Job& job) {
  const Launch& launch = job.launch;
  if (launch.group_count() == 1 || launch.host != nullptr || launch.is_cooperative) return false;
  const auto code = isa::reachable_instructions(*launch.program, *launch.program->at(launch.entry_offset));
  if (std::ranges::any_of(code, [](const isa::Instruction* one) { return communicates(*one); })) return false;
  // Without timing, the clock counts the instructions of all groups.
  const bool is_functional = job.options.mode == Mode::kFunctional;
  if (is_functional && std::ranges::count(code, isa::Cost::kClock, &isa::Instruction::cost) != 0) return false;
  return atomics_commute(code) && (!is_functional || is_quick_to_clear(launch));
}

int threads_for_a_slice(const Job& job, Mode mode) {
  const Launch& launch = job.launch;
  if (launch.host != nullptr || launch.is_cooperative) return 1;
  return mode == Mode::kFunctional && !is_quick_to_clear(launch) ? 1 : most_threads(job, mode);
}

int members_for_timing(const Device& device, int threads) {
  return std::min(kMembersForAThread * threads, divide_up(device.cus, device.icache_cus));
}

std::optional<ThreadPlan> plan_threads(const Job& job) try {
  const int threads = most_threads(job, job.options.mode);
  if (threads < 2) return std::nullopt;
  const isa::AddressSpace::Trial trial(job.machine.memory, isa::AddressSpace::Trial::Scratch::kUndone);
  Crew scout(job, 1, 1, {});
  FunctionalRun run(scout.job_of(0), 0);
  const std::uint64_t groups = job.setup.group_count();
  run.take_groups(groups / 2, groups / 2 + 1);
  scout.run(Crew::Manner::kInTurn, [&](int) {
    while (!run.done() && run.statistics().instructions < kLongestProbe) run.resume();
  });
  const std::uint64_t instructions = run.statistics().instructions;
  if (instructions < job.options.worth_threads / groups) return std::nullopt;
  return ThreadPlan{threads, run.done() ? scout.changed_buffers() : all_buffers(job.machine.memory), instructions};
} catch (const isa::NeedsOneThread&) {
  return std::nullopt;
}

}  // namespace gcnsim::sim
