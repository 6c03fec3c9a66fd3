#include "tools/wording/diagnosis_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/text/text.h"
#include "tools/wording/advice.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

struct Explanation {
  std::string evidence;
  std::string_view bound_by;  // if there are more exact words than the bottleneck's usual ones
};

class Explainer {
 public:
  Explainer(const frontend::RunResult& run, const Finding& finding)
      : run_(run), device_(run.device), counters_(run.statistics.counters), use_(utilisation(run)), finding_(finding) {}

  Explanation explain(Cause cause) const {
    switch (cause) {
      case Cause::kArithmetic:
        return {load("on arithmetic")};
      case Cause::kSlowArithmetic:
        return {fmt::format("{} An instruction takes {:.1f} cycles on average, against {} at full rate.",
                            load("on arithmetic"), cycles_per_vector_instruction(counters_), device_.valu_full_rate)};
      case Cause::kAgprSpills:
        return {fmt::format("{} As it spills, {}.", load("on arithmetic"), agpr_spill_cost(counters_)),
                "the vector ALU, with spills to AGPRs"};
      case Cause::kMatrix:
        return {load("waiting for it or for its results")};
      case Cause::kScalarWork:
        return {load("on them")};
      case Cause::kLatency:
        return {load("waiting for memory to answer")};
      case Cause::kHostLatency:
        return {fmt::format("{} {}", load("waiting for memory to answer"), host_traffic()),
                "memory latency over the host link"};
      case Cause::kHostLink:
        return {fmt::format("{} {}", queueing(), host_traffic()), "the bandwidth of the host link"};
      case Cause::kAtomics:
        return {queueing() + " Atomics on one address take turns.", "L2 bandwidth for atomics"};
      case Cause::kFewChannels:
        return {queueing() + " So accesses crowd into a few of them.", "the bandwidth of a few memory channels"};
      case Cause::kDram:
        return {fmt::format("{} It moves {:.0f} GB/s.", queueing(), use_.roofline.dram_bytes_per_second / 1e9),
                "DRAM bandwidth"};
      case Cause::kL3:
        return {queueing(), "L3 bandwidth"};
      case Cause::kL2:
        return {queueing(), "L2 bandwidth"};
      case Cause::kAddressUnits:
        return {fmt::format("{} A memory instruction takes them {:.1f} cycles on average.", queueing(),
                            share_of(counters_.vmem_busy_cycles, counters_.vmem_instructions)),
                "the bandwidth of the address units and L1s"};
      case Cause::kBankConflicts:
        return {fmt::format("{} Conflicts are {} of the banks' work.", load("on LDS accesses"),
                            percent(conflict_share(counters_), 1)),
                "LDS bank conflicts"};
      case Cause::kLds:
        return {load("on LDS accesses"), finding_.saturated ? "LDS bandwidth" : ""};
      case Cause::kFetchRate:
        return {load("waiting for instructions") + " The code is cached, but runs faster than it can be fetched."};
      case Cause::kCodeSize:
        return {fmt::format("{} Of the fetches {} miss: the kernel has {} of code, and the cache holds {} KiB.",
                            load("waiting for instructions"), percent(fetch_miss_share(counters_), 1),
                            byte_size(run_.build.kernel.code_bytes), device_.icache_kib)};
      case Cause::kSpills:
        return {scratch_use()};
      case Cause::kPrivateArrays:
        return {scratch_use(), "private arrays that spill to scratch"};
      case Cause::kBarriers:
        return {fmt::format("{} A CU holds {}.", load("waiting for the rest of their group"),
                            counted(resident_groups(run_), "group"))};
      case Cause::kSleep:
        return {load("in s_sleep or s_nop")};
      case Cause::kTooFewGroups:
        return {too_few_groups()};
      case Cause::kUnevenWork:
        return {
            fmt::format("On average only {} of the waves that could be resident are: some run long after the "
                        "rest have ended. The grid fills the device {:.1f} times.",
                        percent(sustained_share(run_), 1), share_of(run_.groups, run_.room_for_groups()))};
      case Cause::kDispatch:
        return {fmt::format("{} A wave runs only {:.0f} instructions.", load("being set up"),
                            share_of(run_.statistics.instructions, counters_.waves))};
      case Cause::kLaunchOverhead:
        break;
    }
    return {fmt::format("The kernel runs for {}, and any launch costs {:g} us more.{}",
                        duration(device_.seconds(run_.statistics.cycles)), device_.launch_overhead_us,
                        run_.groups < run_.room_for_groups() ? " It has too few groups to fill the device." : "")};
  }

 private:
  // The busiest unit, and any that are close behind it.
  std::string busiest_units() const {
    constexpr double kCloseBehind = 0.85;
    std::vector<ResourceUse> units = use_.resources;
    std::ranges::stable_sort(units, std::greater(), &ResourceUse::share);
    std::vector<std::string> phrases;
    for (const ResourceUse& unit : units) {
      if (unit.share < kCloseBehind * units.front().share) break;
      phrases.push_back(
          fmt::format("the {} at {}{}", unit.label, percent(unit.share, 1), phrases.empty() ? " of peak" : ""));
    }
    return listed(phrases);
  }

  // The unit that is saturated; or else what the waves spend their time on.
  std::string load(std::string_view activity) const {
    if (finding_.saturated) return fmt::format("The launch keeps {}.", busiest_units());
    return fmt::format("Waves spend {} of their time {}, and {}the launch keeps {}.", percent(finding_.wave_share, 1),
                       activity, use_.busiest().share < kSaturated ? "no unit is saturated: " : "", busiest_units());
  }

  std::string queueing() const { return load("queueing for memory, before an access issues or after"); }

  std::string host_traffic() const {
    return fmt::format("It reads {} of pinned host memory, and writes {}.", byte_size(counters_.host_read_bytes),
                       byte_size(counters_.host_write_bytes));
  }

  std::string scratch_use() const {
    return fmt::format("{} Scratch is {} of the memory traffic, with {} for each work-item.",
                       load("waiting for scratch or queueing behind it"), percent(scratch_share(counters_), 1),
                       byte_size(run_.build.kernel.scratch_bytes));
  }

  std::string too_few_groups() const {
    const auto cus = static_cast<std::uint64_t>(run_.cus());
    if (run_.groups < cus)
      return fmt::format("{} So {} of its {} CUs get no work.", small_grid_warning(run_), cus - run_.groups, cus);
    const sim::Stall stall = run_.statistics.main_stall();
    const bool waits_for_memory = stall == sim::Stall::kMemoryWait || stall == sim::Stall::kScalarWait;
    return fmt::format("{} So a CU has {:.1f} waves on average, too few to hide their {}.", small_grid_warning(run_),
                       run_.achieved_waves_per_cu(), waits_for_memory ? "memory latency" : "stalls");
  }

  const frontend::RunResult& run_;
  const sim::Device& device_;
  const sim::Counters& counters_;
  Utilisation use_;
  const Finding& finding_;
};

}  // namespace

DiagnosisText diagnosis_text(const frontend::RunResult& run, const Experiments& experiments) {
  if (run.alone) {
    DiagnosisText alone = diagnosis_text(*run.alone);
    alone.headline.front() = static_cast<char>(std::tolower(alone.headline.front()));
    alone.headline.insert(0, "Alone, ");
    return alone;
  }
  const Diagnosis diagnosis = diagnose(run, experiments.what_ifs);
  const Finding& finding = diagnosis.finding;
  auto [evidence, bound_by] = Explainer(run, finding).explain(diagnosis.cause);
  std::string limits(bound_by.empty() ? label(finding.bottleneck) : bound_by);
  if (finding.partner) {
    limits += fmt::format(" and {} together", label(*finding.partner));
    evidence += " Neither gains much unless both are relieved.";
  }
  if (finding.runner_up) evidence += fmt::format(" The next limit may be {}.", label(*finding.runner_up));
  return {.bottleneck = finding.bottleneck,
          .bound_by = limits,
          .headline = fmt::format("Bound by {}.", limits),
          .evidence = std::move(evidence),
          .advice = advice_text(run, diagnosis, experiments.cap_trial),
          .commands = further_commands(run, diagnosis)};
}

}  // namespace gcnsim::tools
