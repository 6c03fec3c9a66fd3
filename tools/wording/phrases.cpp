#include "tools/wording/phrases.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/text/text.h"

namespace gcnsim::tools {

std::string extent(const sim::Dim3& size) {
  const int axes = size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(size.begin(), size.begin() + axes, "x"));
}

std::string_view mode_name(sim::Mode mode) {
  switch (mode) {
    case sim::Mode::kTimed:
      return "timed";
    case sim::Mode::kSampled:
      return "sampled";
    case sim::Mode::kFunctional:
      return "functional";
  }
  return {};
}

std::string sampling_sentence(const frontend::RunResult& run) {
  if (!run.statistics.sampling) return {};
  const sim::Sampling& sampling = *run.statistics.sampling;
  const std::string in_full = "The launch was not sampled but timed in full, because ";
  switch (sampling.outcome) {
    case sim::Sampling::Outcome::kTooShort:
      return in_full + "it is hardly longer than a sample of it would be.";
    case sim::Sampling::Outcome::kNeverSteady:
      return in_full + "too little of its work is like any other part.";
    case sim::Sampling::Outcome::kGroupsCommunicate: {
      const isa::Program& program = *run.build.object->program();
      return fmt::format("{}its groups may depend on each other, as in a work queue, through `{}`.", in_full,
                         program.text(*program.at(sampling.communicates_at)));
    }
    case sim::Sampling::Outcome::kPathsVary:
      return in_full + "the paths of its waves depend on timing, or cannot be told from its code.";
    case sim::Sampling::Outcome::kUnusualDispatch:
      return in_full + "a CU mask or a policy decides where its groups go, which a sample cannot foresee.";
    case sim::Sampling::Outcome::kObserved:
      return in_full + "an observer must see all of it.";
    case sim::Sampling::Outcome::kEstimated:
      break;
  }
  if (sampling.error == 0) return "Every instruction was timed, so the time is a full simulation's.";
  return fmt::format(
      "Sampled: every group was looked at, {:.2g}% of the instructions were timed{}, and the time is probably within "
      "{:.1f}% of a full simulation's.",
      100 * sampling.timed_share, sampling.is_of_one_die ? ", on one die" : "", 100 * sampling.error);
}

std::string_view limiter_label(sim::Limiter limiter) {
  switch (limiter) {
    case sim::Limiter::kWaveSlots:
      return "wave slots";
    case sim::Limiter::kBarriers:
      return "barriers";
    case sim::Limiter::kScratch:
      return "scratch slots";
    case sim::Limiter::kLds:
      return "LDS";
    case sim::Limiter::kVgprs:
      return "VGPRs";
    case sim::Limiter::kSgprs:
      return "SGPRs";
  }
  return {};
}

std::string vector_registers(const frontend::Kernel& kernel) {
  return counted(kernel.vgprs, "VGPR") + (kernel.agprs == 0 ? "" : " and " + counted(kernel.agprs, "AGPR"));
}

std::string agpr_spill_cost(const sim::Counters& counters) {
  return fmt::format("{} moves to and from AGPRs take {} cycles, {} of the vector ALUs' work",
                     grouped(counters.agpr_spill_instructions), grouped(counters.agpr_spill_cycles),
                     percent(counters.agpr_spill_cycles, counters.valu_busy_cycles));
}

const sim::StallReason& main_stall_reason(const sim::Statistics& statistics) {
  return sim::stall_reasons()[static_cast<std::size_t>(statistics.main_stall())];
}

std::string main_stall_cell(const sim::Statistics& statistics) {
  const sim::StallReason& reason = main_stall_reason(statistics);
  return fmt::format("{:>3} {}", percent(statistics.stall(reason.stall), statistics.wave_cycles), reason.label);
}

std::string waves_per_simd(const sim::Occupancy& occupancy, const sim::Device& device) {
  return fmt::format("{:.4g}", static_cast<double>(occupancy.waves_per_cu) / device.cu_simds);
}

std::string occupancy_summary(const sim::Occupancy& occupancy, const sim::Device& device) {
  std::vector<std::string> limiters;
  for (const sim::Limiter limiter : occupancy.binding) limiters.emplace_back(limiter_label(limiter));
  return fmt::format("{} per CU ({} per SIMD) in {}, limited by {}", counted(occupancy.waves_per_cu, "wave"),
                     waves_per_simd(occupancy, device), counted(occupancy.groups_per_cu, "group"), listed(limiters));
}

std::string launch_letter(std::size_t launch) {
  constexpr std::size_t kLetters = 26;
  return (launch < kLetters ? "" : launch_letter(launch / kLetters - 1)) + static_cast<char>('A' + launch % kLetters);
}

std::string other_kernels(const frontend::RunResult& run) {
  std::vector<std::string> names;
  for (std::size_t other = 1; other < run.launches.size(); ++other)
    names.push_back(run.launches[other].build.kernel.name);
  return listed(names);
}

std::string launch_heading(const frontend::RunResult& run) {
  return fmt::format("{} on {} ({}, {}{}): {} work-items in {} of {}{}", run.build.kernel.name, run.device.name,
                     run.device.target->name, run.cu_mask.empty() ? "" : fmt::format("{} of ", run.cus()),
                     counted(run.device.cus, "CU"), extent(run.global), counted(run.groups, "group"), extent(run.local),
                     run.launches.empty() ? "" : ", beside " + other_kernels(run));
}

int resident_groups(const frontend::RunResult& run) {
  const std::uint64_t available = (run.groups + run.cus() - 1) / run.cus();
  return static_cast<int>(std::min<std::uint64_t>(run.occupancy.groups_per_cu, available));
}

std::string small_grid_warning(const frontend::RunResult& run) {
  const std::uint64_t room = run.room_for_groups();
  if (run.groups >= room || !run.launches.empty()) return {};
  return fmt::format("The grid is too small to fill the device: it has {}, and {} has room for {} at once.",
                     counted(run.groups, "group"), run.cu_mask.empty() ? run.device.name : "its CU mask",
                     grouped(room));
}

}  // namespace gcnsim::tools
