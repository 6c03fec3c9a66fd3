#include "tools/wording/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>

#include "tools/analysis/contenders.h"
#include "tools/analysis/utilisation.h"
#include "tools/experiment/recommendation.h"
#include "tools/text/text.h"
#include "tools/wording/advice.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

using frontend::RunResult;

constexpr double kGainTooSmallToExplain = 0.01;
constexpr double kNotablyFewerMisses = 0.9;

std::uint32_t scratch(const RunResult& run) { return run.build.kernel.scratch_bytes; }

std::uint64_t agpr_spills(const RunResult& run) { return run.statistics.counters.agpr_spill_cycles; }

std::vector<std::string> budget_limits(const SweepPoint& point) {
  std::vector<std::string> limits;
  if (point.budget.vgprs)
    limits.push_back(fmt::format("{} VGPRs{}", *point.budget.vgprs, point.budget.by_rewriting ? " by rewriting" : ""));
  if (point.budget.sgprs) limits.push_back(fmt::format("{} SGPRs", *point.budget.sgprs));
  return limits;
}

std::string describe_setting(const SweepPoint& point) {
  const std::vector<std::string> limits = budget_limits(point);
  if (limits.empty()) return fmt::format("Reserving {} VGPRs", *point.reserve_vgprs);
  const std::string reserved = point.reserve_vgprs ? fmt::format(" with {} reserved", *point.reserve_vgprs) : "";
  return "A budget of " + listed(limits) + reserved;
}

std::string short_setting(const SweepPoint& point) {
  std::vector<std::string> parts = budget_limits(point);
  if (point.reserve_vgprs) parts.push_back(fmt::format("{} reserved", *point.reserve_vgprs));
  return parts.empty() ? "the compiler's own choice" : fmt::format("{}", fmt::join(parts, " with "));
}

// The stall that lost the largest share of the waves' time from one run to the other.
std::string_view most_relieved_stall(const RunResult& before, const RunResult& after) {
  const auto relief = [&](const sim::StallReason& reason) {
    return stall_share(before.statistics, reason.stall) - stall_share(after.statistics, reason.stall);
  };
  return std::ranges::max(sim::stall_reasons().subspan(1), {}, relief).label;
}

std::string why_nothing_beats_the_baseline(const Sweep& sweep) {
  const RunResult& own = sweep.baseline();
  bool gains_waves = false;
  bool gains_waves_without_spills = false;
  for (const SweepPoint& point : sweep.points) {
    if (!point.run || resident_groups(*point.run) <= resident_groups(own)) continue;
    gains_waves = true;
    gains_waves_without_spills |= scratch(*point.run) <= scratch(own) && agpr_spills(*point.run) <= agpr_spills(own) &&
                                  point.run->build.spill_lds_bytes == 0;
  }
  if (gains_waves_without_spills) return "a smaller budget fits more waves, but they do not make it faster";
  if (gains_waves) return "smaller budgets fit more waves, but their spills cost more than the waves gain";
  return "nothing that was tried runs more waves at once, or makes better use of more registers";
}

// Whether two builds run identically. A budget may change only the descriptor's padding, and not the code.
bool runs_alike(const RunResult& a, const RunResult& b) {
  const isa::Program& first = *a.build.object->program();
  const isa::Program& second = *b.build.object->program();
  return a.occupancy.groups_per_cu == b.occupancy.groups_per_cu &&
         std::ranges::equal(first.instructions(), second.instructions(),
                            [&](const auto& x, const auto& y) { return first.text(x) == second.text(y); });
}

// The settings of the points that are close to the best, once for each kernel that is not among `known`.
std::vector<std::string> rivals_of_the_best(const Sweep& sweep, std::vector<const RunResult*> known,
                                            const std::function<bool(const RunResult&)>& is_close) {
  std::vector<std::string> rivals;
  for (const SweepPoint& point : sweep.points) {
    if (!point.run || !is_close(*point.run)) continue;
    if (std::ranges::any_of(known, [&](const RunResult* run) { return runs_alike(*run, *point.run); })) continue;
    known.push_back(&*point.run);
    rivals.push_back(short_setting(point));
  }
  return rivals;
}

std::string sentence_for_company(const Sweep& sweep) {
  const RunResult& own = sweep.baseline();
  const RunResult& best = sweep.best_run();
  std::string text = fmt::format("Beside {}, {} ends all the launches soonest", other_kernels(own),
                                 short_setting(sweep.points[sweep.best]));
  if (sweep.best != 0) {
    const auto waves_of_others = [](const RunResult& run) {
      double waves = 0;
      for (const RunResult& other : std::span(run.launches).subspan(1)) waves += other.achieved_waves_per_cu();
      return waves;
    };
    text += fmt::format(
        ", {:.2f} times as fast as the compiler's own choice. The kernel then averages {:.1f} waves per CU in place of "
        "{:.1f}, and what runs beside it {:.1f} in place of {:.1f}",
        sweep.speed_up(best), best.achieved_waves_per_cu(), own.achieved_waves_per_cu(), waves_of_others(best),
        waves_of_others(own));
  }
  const auto cycles_alone = [](const SweepPoint& point) {
    return point.run && point.run->alone ? point.run->alone->cycles() : std::numeric_limits<sim::Cycle>::max();
  };
  const SweepPoint& alone = *std::ranges::min_element(sweep.points, {}, cycles_alone);
  if (!best.alone) return text + '.';
  if (cycles_alone(alone) == best.alone->cycles()) return text + ". That is also the fastest alone.";
  return text + fmt::format(". Alone, {} is fastest.", short_setting(alone));
}

std::string main_sentence(const Sweep& sweep) {
  const RunResult& own = sweep.baseline();
  if (own.mode == sim::Mode::kFunctional) return "Nothing was timed, so no budget is named the fastest.";
  if (std::ranges::none_of(sweep.points.begin() + 1, sweep.points.end(),
                           [](const auto& point) { return !!point.run; })) {
    return "Only the compiler's own choice ran, so there is nothing to compare.";
  }
  if (!own.launches.empty()) return sentence_for_company(sweep);
  const auto is_tied = [&](const RunResult& run) { return time_range(run).overlaps(time_range(sweep.best_run())); };
  if (std::vector<std::string> tied = rivals_of_the_best(sweep, {&sweep.best_run()}, is_tied); !tied.empty()) {
    tied.insert(tied.begin(), short_setting(sweep.points[sweep.best]));
    const std::optional<sim::Sampling>& sampling = sweep.best_run().statistics.sampling;
    return fmt::format("No one budget is fastest: {} differ by less than the sampling error{}.", listed(tied),
                       sampling && sampling->is_of_one_die ? " of timing one die. `--mode timed` ranks them exactly"
                                                           : ", even when measured further");
  }
  if (sweep.best == 0) {
    return fmt::format("The compiler's own choice of {} is fastest: {}.", vector_registers(own.build.kernel),
                       why_nothing_beats_the_baseline(sweep));
  }
  const std::string setting = describe_setting(sweep.points[sweep.best]);
  const double speed_up = sweep.speed_up(sweep.best_run());
  if (speed_up < 1 + kGainTooSmallToExplain) return setting + " is fastest, but by less than 1%.";
  return fmt::format("{} is fastest, {:.2f} times as fast as the compiler's own choice: {}.", setting, speed_up,
                     why_it_beats(sweep.best_run(), own));
}

std::string near_tie_warning(const Sweep& sweep) {
  if (sweep.baseline().mode == sim::Mode::kFunctional) return {};
  // Few whole kernels have been compared with CDNA cards.
  const bool is_cdna = sweep.baseline().device.target->has(isa::Feature::kMatrix);
  const std::string within = fmt::format("That is within the model's error, {} {:.0f}%",
                                         is_cdna ? "which on CDNA is at least" : "about", 100 * kModelError);
  if (sweep.best != 0 && sweep.is_near_the_best(sweep.baseline()))
    return within + ", so keeping the compiler's own choice is as good.";
  const std::vector<std::string> rivals = rivals_of_the_best(sweep, {&sweep.baseline(), &sweep.best_run()},
                                                             std::bind_front(&Sweep::is_near_the_best, &sweep));
  if (rivals.empty()) return {};
  return fmt::format("{}, of {}, so time {} on a real card.", within, listed(rivals),
                     rivals.size() == 1 ? "both" : "these");
}

std::string cap_warning(const Sweep& sweep) {
  if (!sweep.cap) return {};
  const RunResult& own = sweep.baseline();
  const bool was_passed = std::ranges::any_of(sweep.points, [&](const SweepPoint& point) {
    return point.run && point.run->build.kernel.combined_vgprs() > sweep.cap->vgprs;
  });
  return cap_sentence(*sweep.cap, own) + ' ' +
         (was_passed ? "The larger budgets come with a lower bound."
                     : raising_sentence(*sweep.cap, own, sweep.cap_trial));
}

// Says what spills to AGPRs cost the fastest point; or else the fastest of those that have any.
std::string agpr_spills_remark(const Sweep& sweep) {
  const SweepPoint* fastest = nullptr;
  for (const SweepPoint& point : sweep.points) {
    if (!point.run || agpr_spills(*point.run) == 0) continue;
    if (fastest == nullptr || point.run->statistics.cycles < fastest->run->statistics.cycles) fastest = &point;
  }
  if (fastest == nullptr) return {};
  return fmt::format("{} spills to AGPRs before scratch: with {}, {}.",
                     fastest->run->build.is_rewritten() ? "Rewritten code" : "The compiler", short_setting(*fastest),
                     agpr_spill_cost(fastest->run->statistics.counters));
}

std::string sampling_warning(const Sweep& sweep) {
  const RunResult* worst = nullptr;
  for (const SweepPoint& point : sweep.points) {
    if (!point.run || !point.run->statistics.is_estimate()) continue;
    if (worst == nullptr || point.run->statistics.sampling->error > worst->statistics.sampling->error)
      worst = &*point.run;
  }
  if (worst == nullptr || worst->statistics.sampling->error == 0) return sampling_sentence(sweep.baseline());
  return fmt::format(
      "The times are sampled, and probably within {:.1f}% of a full simulation's; --mode timed runs everything.",
      100 * worst->statistics.sampling->error);
}

// Warns that smaller budgets cannot raise the occupancy, as LDS or the slots for waves with scratch limit it.
std::string pointless_budgets_warning(const Sweep& sweep, sim::Limiter limiter) {
  const RunResult* held = nullptr;
  int most_vgprs = 0;  // of the points that it limits
  for (const SweepPoint& point : sweep.points) {
    if (!point.run || point.run->occupancy.limiter != limiter) continue;
    held = &*point.run;
    most_vgprs = std::max({most_vgprs, held->footprint.vgprs, point.budget.vgprs.value_or(0)});
  }
  if (held == nullptr) return {};
  const bool is_lds = limiter == sim::Limiter::kLds;
  return fmt::format("{} a budget below {} VGPRs pointless: {}, a CU holds only {}, however few registers they use.",
                     is_lds ? "LDS makes" : "Scratch slots make", most_vgprs,
                     is_lds ? fmt::format("at {} each", byte_size(held->footprint.lds_bytes)) : "of code with scratch",
                     counted(held->occupancy.groups_per_cu, "group"));
}

}  // namespace

std::string why_it_beats(const RunResult& best, const RunResult& own) {
  const std::string waves = fmt::format("{} waves per SIMD in place of {}", waves_per_simd(best.occupancy, best.device),
                                        waves_per_simd(own.occupancy, own.device));
  const auto resident_waves = [](const RunResult& run) { return resident_groups(run) * run.footprint.waves; };
  const bool fewer_waves = resident_waves(best) < resident_waves(own);
  if (resident_waves(best) > resident_waves(own)) {
    if (scratch(best) <= scratch(own) && agpr_spills(best) > agpr_spills(own))
      return fmt::format("{} gain more than its spills to AGPRs cost", waves);
    if (scratch(best) <= scratch(own) && best.build.spill_lds_bytes != 0)
      return fmt::format("{} gain more than its spills to LDS cost", waves);
    if (scratch(best) <= scratch(own)) return fmt::format("it runs {} and adds no spills", waves);
    return fmt::format("{} gain more than {} of spills cost", waves, byte_size(scratch(best) - scratch(own)));
  }
  if (scratch(best) < scratch(own)) {
    return fmt::format("it cuts scratch from {} to {}{}", byte_size(scratch(own)), byte_size(scratch(best)),
                       fewer_waves ? ", which is worth running " + waves : "");
  }
  if (2 * agpr_spills(best) < agpr_spills(own)) {
    return fmt::format("it {} to AGPRs{}", agpr_spills(best) == 0 ? "does not spill" : "spills less",
                       fewer_waves ? ", which is worth running " + waves : "");
  }
  const auto misses = [](const RunResult& run) {
    return run.statistics.counters.l1_misses + run.statistics.counters.l2_misses;
  };
  if (fewer_waves && misses(best) < kNotablyFewerMisses * misses(own)) {
    return fmt::format("{} compete less for the caches, and miss {} less often", waves,
                       percent(misses(own) - misses(best), misses(own)));
  }
  const std::string relief = fmt::format("spend less of their time on '{}'", most_relieved_stall(own, best));
  const frontend::Kernel& kernel = best.build.kernel;
  if (kernel.combined_vgprs() > own.build.kernel.combined_vgprs()) {
    const bool has_agprs = kernel.agprs + own.build.kernel.agprs != 0;
    return fmt::format("given {} in place of {}, the compiler makes code whose waves {}", vector_registers(kernel),
                       has_agprs ? vector_registers(own.build.kernel) : std::to_string(own.build.kernel.vgprs), relief);
  }
  return fmt::format("{} {}", fewer_waves ? waves : "its waves", relief);
}

std::vector<std::string> verdict(const Sweep& sweep) {
  std::string small_grid = small_grid_warning(sweep.baseline());
  if (small_grid.empty()) small_grid = small_grid_warning(sweep.best_run());
  std::vector sentences{main_sentence(sweep),
                        near_tie_warning(sweep),
                        cap_warning(sweep),
                        agpr_spills_remark(sweep),
                        small_grid,
                        pointless_budgets_warning(sweep, sim::Limiter::kLds),
                        pointless_budgets_warning(sweep, sim::Limiter::kScratch),
                        sampling_warning(sweep)};
  if (sweep.cap_trial && sweep.cap_trial->pays()) {
    std::string& fastest = sentences.front();
    fastest.front() = static_cast<char>(std::tolower(fastest.front()));
    sentences = {cap_warning(sweep), "Under that cap, " + fastest, sampling_warning(sweep)};
  }
  std::erase(sentences, "");
  return sentences;
}

std::string rewriting_advice(const frontend::Build& build) {
  return fmt::format(
      "To get that binary, give the same launch to `gcnsim rebudget --vgprs {} -o FILE`. No rewritten code has been "
      "tried on a real card.",
      build.budget.vgprs.value());
}

std::string recommendation_text(const Sweep& sweep) {
  const auto [action, run] = recommend(sweep);
  const std::string paste = run->build.attribute.empty() ? "." : ", and paste this before the kernel:";
  switch (action) {
    case Recommendation::Action::kKeep:
      if (run->build.attribute.empty()) return "Keep the kernel as it is. No attribute is needed.";
      return fmt::format("Keep the compiler's own budget. To allow groups of {}, paste this before the kernel:",
                         extent(run->local));
    case Recommendation::Action::kRegroup:
      return fmt::format("Launch it in groups of {}{}", extent(run->local), paste);
    case Recommendation::Action::kReserve:
      return fmt::format("A reservation changes no code, so run fewer waves with a budget of {} in the source{}",
                         counted(run->demand.vgprs, "VGPR"), paste);
    case Recommendation::Action::kRewrite:
      return rewriting_advice(run->build);
    case Recommendation::Action::kPaste:
      break;
  }
  if (run->build.kernel.dialect == frontend::Dialect::kTriton && !run->build.attribute.starts_with('"'))
    return "Add this to the kernel's launch, or to its triton.Config:";
  return "Paste this before the kernel:";
}

}  // namespace gcnsim::tools
