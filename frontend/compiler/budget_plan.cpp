#include "frontend/compiler/budget_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/support/strings.h"
#include "isa/lanes.h"
#include "sim/arithmetic.h"

namespace gcnsim::frontend {

namespace {

constexpr int kOpenClGroupBound = 256;
constexpr int kLargestGroupBound = 1024;

constexpr const char* kGroupSizeKey = "amdgpu-flat-work-group-size";
constexpr const char* kWavesKey = "amdgpu-waves-per-eu";
constexpr const char* kVgprsKey = "amdgpu-num-vgpr";
constexpr const char* kSgprsKey = "amdgpu-num-sgpr";

int waves_within(const isa::RegisterModel& model, int vgprs) {
  return std::min(model.wave_slots, model.vgprs / sim::round_up(vgprs, model.vgpr_granule));
}
int vgpr_share(const isa::RegisterModel& model, int waves) {
  return model.vgprs / waves / model.vgpr_granule * model.vgpr_granule;
}
int waves_to_hold(const isa::RegisterModel& model, int group_items) {
  return sim::divide_up(group_items, model.simds * isa::kLanes);
}

void check_budget_range(std::optional<int> registers, std::string_view kind, int most) {
  if (registers && (*registers < 1 || *registers > most))
    throw InputError(fmt::format("a budget of {} {} is out of range: it must be from 1 to {}", *registers, kind, most));
}

std::string source_spelling(const IrAttributes& changes, Language language) {
  std::vector<std::string> words;
  std::vector<std::string> attributes;
  for (const auto& [key, value] : changes) {
    std::string name = key;
    std::ranges::replace(name, '-', '_');
    if (language == Language::kIr)
      words.push_back(fmt::format(R"("{}"="{}")", key, value));
    else if (language == Language::kHip && key == kGroupSizeKey && value.starts_with("1,"))
      words.push_back(fmt::format("__launch_bounds__({})", value.substr(2)));
    else
      attributes.push_back(fmt::format("{}({})", name, value));
  }
  if (!attributes.empty()) words.push_back(fmt::format("__attribute__(({}))", fmt::join(attributes, ", ")));
  return fmt::to_string(fmt::join(words, " "));
}

// The compiler silently ignores a wave count too low to hold a group of the bound's size.
int plan_group_bound(BudgetPlan& plan, Language language, const isa::RegisterModel& model, const Budget& budget,
                     std::optional<int> group_items) {
  const int bound = group_bound(plan.kernel);
  if (!group_items || plan.kernel.required_group) return bound;
  const bool is_opencl = language == Language::kOpenCl || (language == Language::kIr && plan.kernel.has_argument_info);
  if (is_opencl && bound == kOpenClGroupBound && *group_items > bound) {
    plan.notes.push_back(
        {Note::Kind::kGroupBound,
         fmt::format("OpenCL's default bound of {} work-items in a group was raised to {} for this launch.", bound,
                     *group_items)});
    return *group_items;
  }
  const bool is_in_the_way = budget.vgprs && waves_within(model, *budget.vgprs) < waves_to_hold(model, bound);
  return is_in_the_way ? std::min(bound, *group_items) : bound;
}

}  // namespace

int group_bound(const IrKernel& kernel) {
  const auto range = kernel.attributes.find(kGroupSizeKey);
  if (range == kernel.attributes.end()) return kLargestGroupBound;
  return std::max(1, parse_number<int>(split(range->second, ",").back()).value_or(kLargestGroupBound));
}

int least_group(const IrKernel& kernel) {
  const auto range = kernel.attributes.find(kGroupSizeKey);
  return range == kernel.attributes.end() ? 1 : parse_number<int>(split(range->second, ",").front()).value_or(1);
}

int vgprs_within_bound(const isa::RegisterModel& model, int bound) {
  return vgpr_share(model, std::max(1, waves_to_hold(model, bound)));
}

BudgetPlan plan_budget(const IrKernel& kernel, Language language, const isa::RegisterModel& model, Budget budget,
                       std::optional<int> group_items) {
  check_budget_range(budget.vgprs, "VGPRs", model.vgprs);
  check_budget_range(budget.sgprs, "SGPRs", model.sgprs);
  // For a unified file the compiler doubles amdgpu_num_vgpr, so only even budgets can be spelled.
  const int vgpr_unit = model.agprs == isa::AgprFile::kUnified ? 2 : 1;
  if (budget.vgprs) budget.vgprs = std::max(*budget.vgprs / vgpr_unit, 1) * vgpr_unit;
  BudgetPlan plan{.kernel = kernel};
  IrAttributes& attributes = plan.kernel.attributes;
  IrAttributes changes;

  const int bound = plan_group_bound(plan, language, model, budget, group_items);
  if (bound != group_bound(kernel)) changes[kGroupSizeKey] = fmt::format("1,{}", bound);
  // Repeats the bound, as the suggested attribute replaces the source's __launch_bounds__ and any wave count in it.
  if (language == Language::kHip && budget.vgprs && bound != kLargestGroupBound)
    changes.try_emplace(kGroupSizeKey, attributes[kGroupSizeKey]);

  if (budget.vgprs) {
    const int waves = std::max(waves_within(model, *budget.vgprs), waves_to_hold(model, bound));
    if (*budget.vgprs > vgpr_share(model, waves))
      plan.notes.push_back(
          {Note::Kind::kGroupBound,
           fmt::format("A group of {} work-items fits a CU only at {} VGPRs or fewer, so larger budgets stop there.",
                       bound, vgpr_share(model, waves))});
    // The upper count lets the scheduler use the whole share, but makes the compiler ignore a low SGPR cap.
    changes[kWavesKey] = budget.sgprs ? fmt::to_string(waves) : fmt::format("{0},{0}", waves);
    if (*budget.vgprs < vgpr_share(model, waves)) changes[kVgprsKey] = fmt::to_string(*budget.vgprs / vgpr_unit);
  }
  if (budget.sgprs) changes[kSgprsKey] = fmt::to_string(*budget.sgprs);

  std::size_t overridden = 0;
  if (budget.vgprs) overridden += attributes.erase(kWavesKey) + attributes.erase(kVgprsKey);
  if (budget.sgprs) overridden += attributes.erase(kSgprsKey);
  if (overridden > 0)
    plan.notes.push_back(
        {Note::Kind::kBudget, "The source sets a register budget of its own. The advised attribute takes its place."});

  for (const auto& [key, value] : changes) attributes[key] = value;
  plan.attribute = source_spelling(changes, language);
  return plan;
}

void allow_partial_groups(BudgetPlan& plan) {
  const auto uniform = plan.kernel.attributes.find("uniform-work-group-size");
  if (uniform == plan.kernel.attributes.end() || uniform->second != "true") return;
  uniform->second = "false";
  plan.notes.push_back(
      {Note::Kind::kGrid,
       "The grid is not a multiple of the group, so the kernel was compiled to allow partial groups, as "
       "-fno-offload-uniform-block does."});
}

}  // namespace gcnsim::frontend
