#include "tools/study/earlier_study.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tools/study/inputs.h"

namespace gcnsim::tools {
namespace {

// Gives the axis the values that are listed, and returns where each was. Nothing if it lacks one.
std::optional<std::vector<std::size_t>> cut_down(Axis& axis, const std::string& listed_values) {
  const nlohmann::json values = nlohmann::json::parse(listed_values, nullptr, false);
  if (!values.is_array() || values.empty()) return std::nullopt;
  const Axis whole = axis;
  std::map<nlohmann::json, std::size_t> positions;
  for (std::size_t position = 0; position < whole.values.size(); ++position)
    positions.emplace(whole.values[position], position);
  axis.values.clear();
  axis.cells.clear();
  std::vector<std::size_t> kept;
  for (const nlohmann::json& value : values) {
    const auto entry = positions.extract(value);
    if (entry.empty()) return std::nullopt;
    kept.push_back(entry.mapped());
    axis.values.push_back(whole.values[entry.mapped()]);
    axis.cells.push_back(whole.cells[entry.mapped()]);
  }
  return kept;
}

}  // namespace

std::optional<EarlierStudy> find_earlier_study(const Study& study, const Provenance& found) {
  if (found.command != "study" || study.axes.empty() || found.axis_values.size() != study.axes.size())
    return std::nullopt;
  Study smaller = study;
  smaller.admitted.clear();
  std::vector<std::vector<std::size_t>> positions;
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis) {
    std::optional<std::vector<std::size_t>> kept = cut_down(smaller.axes[axis], found.axis_values[axis]);
    if (!kept) return std::nullopt;
    positions.push_back(std::move(*kept));
  }
  EarlierStudy earlier{found.fingerprint};
  for (std::uint64_t combination = 0; combination < smaller.combinations(Stage::kRun); ++combination) {
    StudyPoint point = smaller.combination(combination);
    for (std::size_t axis = 0; axis < positions.size(); ++axis)
      point.choices[axis] = positions[axis][point.choices[axis]];
    const std::optional<std::uint64_t> index = study.index_of(point);
    if (!index) continue;
    earlier.points.push_back(*index);
    if (!study.admitted.empty()) smaller.admitted.push_back(static_cast<std::uint32_t>(combination));
  }
  if (earlier.points.empty() || survey_inputs(smaller).provenance.fingerprint != found.fingerprint) return std::nullopt;
  return earlier;
}

}  // namespace gcnsim::tools
