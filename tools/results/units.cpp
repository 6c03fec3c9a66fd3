#include "tools/results/units.h"

#include <array>
#include <map>
#include <ranges>

#include "frontend/support/strings.h"
#include "sim/device/device.h"
#include "sim/launch/statistics.h"
#include "tools/results/documents.h"

namespace gcnsim::tools {
namespace {

// The columns that are no field of a result: a study's settings, and what places a row among the others.
constexpr auto kOtherUnits = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"dynamic_lds", "bytes per group"},
    {"max_cycles", "cycles"},
    {"cycle", "cycles"},
    {"waves", "waves"},
    {"warm", "1"},
    {"speed_up", "1"},
    {"same_output", "1"},
    {"same_as", "1"},
    {"is_sample", "1"},
    {"point", "1"},
});

// By the last part of a key.
std::string_view declared_unit(std::string_view key) {
  static const auto units = [] {
    std::map<std::string_view, std::string_view> all(kOtherUnits.begin(), kOtherUnits.end());
    for (const FieldGroup& group : field_groups())
      for (const FieldDeclaration& field : group.fields)
        all.emplace(frontend::split(field.key, ".").back(), field.unit);
    return all;
  }();
  const auto found = units.find(key);
  return found != units.end() ? found->second : "";
}

}  // namespace

std::string_view unit_of(std::string_view column) {
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (parameter.key == column) return parameter.unit;
  }
  const std::vector<std::string_view> parts = frontend::split(column, ".");
  if (parts.front() == "defines" || parts.front() == "args") return {};
  for (const sim::Counter& counter : sim::counters()) {
    if (counter.key == parts.back() && (parts.front() == "counters" || declared_unit(column).empty()))
      return counter.unit;
  }
  for (const std::string_view part : std::views::reverse(parts)) {
    if (const std::string_view unit = declared_unit(part); !unit.empty()) return unit;
  }
  return {};
}

}  // namespace gcnsim::tools
