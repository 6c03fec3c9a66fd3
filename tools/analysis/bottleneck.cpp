#include "tools/analysis/bottleneck.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tools/analysis/finding.h"
#include "tools/views/phrases.h"
#include "tools/views/text.h"

namespace gcnsim::tools {
namespace {

struct Names {
  std::string_view key;
  std::string_view words;
};

const Names& names_of(Bottleneck bottleneck) {
  static constexpr auto kNames = std::to_array<Names>({
      {"alu", "the vector ALU"},
      {"scalar", "scalar instructions and branches"},
      {"latency", "memory latency"},
      {"bandwidth", "memory bandwidth"},
      {"lds", "LDS accesses"},
      {"fetch", "instruction fetch"},
      {"spills", "register spills"},
      {"barrier", "barriers"},
      {"sleep", "sleep"},
      {"too_few_groups", "too few groups"},
      {"uneven_work", "uneven work"},
      {"dispatch", "the rate of dispatch"},
      {"launch_overhead", "launch overhead"},
  });
  static_assert(kNames.size() == static_cast<std::size_t>(Bottleneck::kLaunchOverhead) + 1);
  return kNames[static_cast<std::size_t>(bottleneck)];
}

// Puts a finding into words.
class Explainer {
 public:
  explicit Explainer(const frontend::RunResult& run)
      : run_(run),
        device_(run.device),
        counters_(run.statistics.counters),
        use_(utilisation(run)),
        finding_(find_bottleneck(run, use_)) {}

  Diagnosis explain() const {
    using enum Bottleneck;
    switch (finding_.bottleneck) {
      case kAlu:
        return vector_alu();
      case kScalar:
        return scalar_unit();
      case kLatency:
        return latency();
      case kBandwidth:
        return bandwidth();
      case kLds:
        return lds();
      case kFetch:
        return fetch();
      case kSpills:
        return spills();
      case kBarrier:
        return barriers();
      case kSleep:
        return bound(load("in s_sleep or s_nop"), "Sleep for less time, or less often.");
      case kTooFewGroups:
        return too_few_groups();
      case kUnevenWork:
        return uneven_work();
      case kDispatch:
        return dispatch();
      case kLaunchOverhead:
        break;
    }
    return launch_overhead();
  }

 private:
  // `what` is more exact than the bottleneck's usual words.
  Diagnosis bound_by(std::string_view what, std::string evidence, std::string advice) const {
    if (finding_.runner_up) evidence += fmt::format(" The next limit is {}.", names_of(*finding_.runner_up).words);
    return {finding_.bottleneck, fmt::format("Bound by {}.", what), std::move(evidence), std::move(advice)};
  }

  Diagnosis bound(std::string evidence, std::string advice) const {
    return bound_by(names_of(finding_.bottleneck).words, std::move(evidence), std::move(advice));
  }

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

  // The unit that is saturated; or, if none is, what the waves spend their time on.
  std::string load(std::string_view activity) const {
    if (finding_.saturated) return fmt::format("The launch keeps {}.", busiest_units());
    return fmt::format("Waves spend {} of their time {}, and no unit is saturated: the launch keeps {}.",
                       percent(finding_.wave_share, 1), activity, busiest_units());
  }

  // Whether more resident waves would help, and how to get them.
  std::string on_occupancy() const {
    if (finding_.saturated) return "More waves will not help.";
    if (run_.groups < room_for_groups(run_)) return "More groups would fill the gaps: the device has room for them.";
    const std::string limit = fmt::format("{} per CU", counted(run_.occupancy.waves_per_cu, "wave"));
    switch (run_.occupancy.limiter) {
      case sim::Limiter::kVgprs:
      case sim::Limiter::kSgprs:
        return fmt::format(
            "More waves would fill the gaps, but {} allow only {}: `gcnsim sweep` tries smaller budgets.",
            limiter_label(run_.occupancy.limiter), limit);
      case sim::Limiter::kLds:
        return fmt::format("More waves would fill the gaps, but LDS allows only {}: use less of it for each.", limit);
      case sim::Limiter::kBarriers:
        return fmt::format("More waves would fill the gaps, but barriers allow only {}: use larger groups.", limit);
      case sim::Limiter::kScratch:
        return fmt::format(
            "More waves would fill the gaps, but scratch slots allow only {}: code without scratch needs none.", limit);
      case sim::Limiter::kWaveSlots:
        break;
    }
    return "No more groups fit a CU's wave slots.";
  }

  Diagnosis vector_alu() const {
    const double cycles_each = share_of(counters_.valu_busy_cycles, counters_.valu_instructions);
    std::string evidence = load("on arithmetic");
    std::string advice = "Do less arithmetic, and keep all 64 lanes of a wave active. ";
    if (cycles_each > 1.5 * device_.valu_full_rate) {
      evidence += fmt::format(" An instruction takes {:.1f} cycles on average, against {} at full rate.", cycles_each,
                              device_.valu_full_rate);
      advice = "Avoid slow instructions: doubles, 32-bit integer multiplies, divisions and transcendentals. ";
    }
    return bound(evidence, advice + on_occupancy());
  }

  Diagnosis scalar_unit() const {
    return bound(load("on them"), "Unroll short loops, and hoist what does not change out of them. " + on_occupancy());
  }

  Diagnosis latency() const {
    return bound(load("waiting for memory to answer"),
                 "Start several independent loads before using any. " + on_occupancy());
  }

  Diagnosis bandwidth() const {
    const std::string evidence = load("queueing for memory, before an access issues or after");
    const Resource unit = std::ranges::max({Resource::kDram, Resource::kL2, Resource::kVectorMemory}, {},
                                           [&](Resource resource) { return use_.of(resource).share; });
    const bool is_atomic = counters_.l2_passes > 2 * (counters_.l2_hits + counters_.l2_misses + counters_.l2_writes);
    if (is_atomic) {
      return bound_by("L2 bandwidth for atomics", evidence + " Atomics on one address take turns.",
                      "Combine them in LDS first, or spread them over more addresses.");
    }
    // Bursts leave a unit half idle. Any less, and the load must be on a few of its parts.
    constexpr double kEvenlyLoaded = 0.4;
    if (use_.of(unit).share < kEvenlyLoaded) {
      return bound_by("the bandwidth of a few memory channels", evidence + " So accesses crowd into a few of them.",
                      "Pad arrays so that strides are not powers of two, and spread accesses over more addresses.");
    }
    if (unit == Resource::kDram) {
      return bound_by("DRAM bandwidth",
                      fmt::format("{} It moves {:.0f} GB/s.", evidence, use_.roofline.dram_bytes_per_second / 1e9),
                      "Move fewer bytes: use all of each cache line, reuse data from LDS or registers, or use smaller "
                      "types. More waves will not help.");
    }
    if (unit == Resource::kL2) {
      return bound_by("L2 bandwidth", evidence,
                      "Use all of each cache line, and reuse data from LDS or registers. More waves will not help.");
    }
    return bound_by("the bandwidth of the address units and L1s",
                    fmt::format("{} A memory instruction takes them {:.1f} cycles on average.", evidence,
                                share_of(counters_.vmem_busy_cycles, counters_.vmem_instructions)),
                    "Have neighbouring lanes access neighbouring addresses, and keep what is read again in LDS or "
                    "registers. More waves will not help.");
  }

  Diagnosis lds() const {
    const std::string evidence = load("on LDS accesses");
    const double conflicts = share_of(counters_.lds_conflict_cycles, counters_.lds_busy_cycles);
    if (conflicts >= 0.5) {
      return bound_by("LDS bank conflicts",
                      fmt::format("{} Conflicts are {} of the banks' work.", evidence, percent(conflicts, 1)),
                      fmt::format("Pad rows or change the layout, so that neighbouring lanes use different banks of "
                                  "the {}. Atomics on one address conflict too.",
                                  device_.lds_banks));
    }
    return bound_by(finding_.saturated ? "LDS bandwidth" : "LDS accesses", evidence,
                    "Keep what is read again in registers, and read several values at once. " + on_occupancy());
  }

  Diagnosis fetch() const {
    constexpr double kMissesThatMatter = 0.01;
    const std::string evidence = load("waiting for instructions");
    const double misses = share_of(counters_.icache_misses, counters_.icache_hits + counters_.icache_misses);
    if (misses < kMissesThatMatter) {
      return bound(evidence + " The code is cached, but runs faster than it can be fetched.",
                   "Prefer 4-byte instructions to those with literals or modifiers, and take fewer branches.");
    }
    return bound(fmt::format("{} Of the fetches {} miss: the kernel has {} of code, and the cache holds {} KiB.",
                             evidence, percent(misses, 1), byte_size(run_.build.kernel.code_bytes), device_.icache_kib),
                 "Make the code shorter: unroll and inline less.");
  }

  Diagnosis spills() const {
    const frontend::Kernel& kernel = run_.build.kernel;
    const std::string evidence = fmt::format("{} Scratch is {} of the memory traffic, with {} for each work-item.",
                                             load("waiting for scratch or queueing behind it"),
                                             percent(scratch_share(counters_), 1), byte_size(kernel.scratch_bytes));
    if (kernel.spilled_vgprs == 0) {
      return bound_by("private arrays that spill to scratch", evidence,
                      "Index them with constants, so that they can live in registers, or move them to LDS.");
    }
    return bound(evidence,
                 fmt::format("Allow more than {} (`gcnsim sweep` finds the best budget), or keep fewer values live.",
                             counted(kernel.vgprs, "VGPR")));
  }

  Diagnosis barriers() const {
    return bound(load("waiting for the rest of their group"),
                 fmt::format("Use fewer barriers, or give each wave the same work between them. Smaller groups let "
                             "a CU run others meanwhile; it now holds {}.",
                             counted(resident_groups(run_), "group")));
  }

  Diagnosis too_few_groups() const {
    const auto cus = static_cast<std::uint64_t>(device_.cus);
    const std::string effect = run_.groups < cus
                                   ? fmt::format("So {} of its {} CUs get no work.", cus - run_.groups, cus)
                                   : fmt::format("So a CU has {:.1f} waves on average, too few to hide their {}.",
                                                 run_.achieved_waves_per_cu(), waits());
    return bound(small_grid_warning(run_) + ' ' + effect,
                 "Split the work over more work-items, or launch more of it at once.");
  }

  std::string_view waits() const {
    const sim::Stall stall = run_.statistics.main_stall();
    return stall == sim::Stall::kMemoryWait || stall == sim::Stall::kScalarWait ? "memory latency" : "stalls";
  }

  Diagnosis uneven_work() const {
    return bound(fmt::format("On average only {} of the waves that could be resident are: some run long after the "
                             "rest have ended. The grid fills the device {:.1f} times.",
                             percent(sustained_share(run_), 1), share_of(run_.groups, room_for_groups(run_))),
                 "Use more and shorter groups, start the long ones first, or take work from a queue.");
  }

  Diagnosis dispatch() const {
    return bound(fmt::format("{} A wave runs only {:.0f} instructions.", load("being set up"),
                             share_of(run_.statistics.instructions, counters_.waves)),
                 "Give each work-item more to do, in fewer and larger groups.");
  }

  Diagnosis launch_overhead() const {
    const std::string small_grid =
        run_.groups < room_for_groups(run_) ? " It has too few groups to fill the device." : "";
    return bound(fmt::format("The kernel runs for {}, and any launch costs {:g} us more.{}",
                             duration(device_.seconds(run_.statistics.cycles)), device_.launch_overhead_us, small_grid),
                 "Do more in each launch, or fuse this kernel with its neighbours.");
  }

  const frontend::RunResult& run_;
  const sim::Device& device_;
  const sim::Counters& counters_;
  Utilisation use_;
  Finding finding_;
};

}  // namespace

std::string_view name(Bottleneck bottleneck) { return names_of(bottleneck).key; }

Diagnosis diagnose(const frontend::RunResult& run) { return Explainer(run).explain(); }

}  // namespace gcnsim::tools
