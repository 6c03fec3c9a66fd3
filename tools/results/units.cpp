#include "tools/results/units.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "frontend/support/strings.h"
#include "sim/device/device.h"
#include "sim/statistics.h"

namespace gcnsim::tools {
namespace {

struct UnitRule {
  std::string_view unit;
  std::string_view keys;  // any one of a column's dotted parts, with the last looked up first
};

constexpr auto kUnitRules = std::to_array<UnitRule>({
    {"VGPRs", "budget vgpr_budget reserve_vgprs vgprs vgprs_allocated live_vgprs"},
    {"SGPRs", "sgpr_budget sgprs sgprs_allocated live_sgprs"},
    {"bytes", "code_bytes offset target branch_target"},
    {"bytes per group", "lds_bytes dynamic_lds"},
    {"bytes per work-item", "scratch_bytes"},
    {"work-items", "global local"},
    {"waves", "waves"},
    {"waves per CU", "waves_per_cu achieved_waves_per_cu"},
    {"groups", "completed_groups"},
    {"groups per CU", "groups_per_cu"},
    {"cycles", "cycle cycles max_cycles"},
    {"wave-cycles", "wave_cycles stalls caused_wait blamed_cycles"},
    {"s", "seconds compile_seconds simulate_seconds"},
    {"instructions", "instructions count"},
    {"lanes", "active_lanes"},
    {"lines", "cache_lines"},
    {"operations/s", "operations_per_second peak_operations_per_second"},
    {"bytes/s", "dram_bytes_per_second peak_dram_bytes_per_second"},
    {"operations/byte", "operations_per_byte"},
    {"1", "units hit_rates timed_share estimated_error speed_up output_complete is_sample warm same_as point line"},
});

std::string_view rule_unit(std::string_view key) {
  for (const auto& [unit, keys] : kUnitRules) {
    if (std::ranges::count(frontend::split(keys, " "), key) != 0) return unit;
  }
  return {};
}

}  // namespace

std::string_view unit_of(std::string_view column) {
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (parameter.key == column) return parameter.unit;
  }
  const std::vector<std::string_view> parts = frontend::split(column, ".");
  if (parts.front() == "defines" || parts.front() == "args") return {};
  for (const sim::Counter& counter : sim::counters()) {
    if (counter.key == parts.back() && (parts.front() == "counters" || rule_unit(column).empty())) return counter.unit;
  }
  for (const std::string_view part : std::views::reverse(parts)) {
    if (const std::string_view unit = rule_unit(part); !unit.empty()) return unit;
  }
  return {};
}

}  // namespace gcnsim::tools
