#include "tools/study/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "frontend/support/files.h"
#include "frontend/support/place.h"
#include "isa/error.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

// The index of the point that has one combination of the launch and the axes up to `stage`, and one of the rest.
std::uint64_t join_combinations(const Study& study, Stage stage, std::uint64_t early, std::uint64_t late) {
  std::uint64_t index = 0;
  std::uint64_t stride = 1;
  for (const Axis& axis : study.axes | std::views::reverse) {
    std::uint64_t& combination = axis.stage <= stage ? early : late;
    index += combination % axis.values.size() * stride;
    combination /= axis.values.size();
    stride *= axis.values.size();
  }
  return index + early * stride;
}

void make_names_distinct(std::vector<StudyLaunch>& launches) {
  std::map<std::string, int> last_copy;  // by each name that is taken
  for (StudyLaunch& launch : launches) {
    const std::string wanted = launch.name;
    while (!last_copy.emplace(launch.name, 1).second) launch.name = fmt::format("{}-{}", wanted, ++last_copy[wanted]);
  }
}

// Checks the number of points before validating the values, which is slow for long lists.
void require_points_within_limit(const frontend::StudyFile& contents) {
  std::uint64_t points = contents.launches.size();
  for (const frontend::StudyFile::Varied& varied : contents.varied) {
    points *= varied.values.size();
    if (points > frontend::kMaxStudyPoints)
      throw InputError(fmt::format("{}: with {}, the study passes the limit of {} points", varied.place, varied.key,
                                   grouped(frontend::kMaxStudyPoints)));
  }
}

void add_axis(Study& study, const frontend::StudyFile::Varied& varied) {
  Axis axis = make_axis(varied.key, varied.values, study.file.parent_path());
  if (std::ranges::count(study.axes, axis.key, &Axis::key) != 0)
    throw InputError(fmt::format("{} is varied twice", axis.key));
  study.axes.push_back(std::move(axis));
}

void check_launch(const Study& study, std::size_t launch) try {
  const frontend::ParsedLaunch spec = study.spec({launch, std::vector<std::size_t>(study.axes.size())});
  if (std::max({spec.registers.vgprs.size(), spec.registers.sgprs.size(), spec.registers.reserve_vgprs.size()}) > 1)
    throw InputError("a list of register counts belongs in [vary]");
  if (!spec.launch.global) throw InputError("it needs a grid, such as global = [65536]");
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: launch '{}': {}", study.file.string(), study.launches[launch].name, error.what()));
}

}  // namespace

std::uint64_t Study::size() const { return combinations(Stage::kRun); }

StudyPoint Study::point(std::uint64_t index) const {
  std::vector<std::size_t> choices(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    choices[axis] = index % axes[axis].values.size();
    index /= axes[axis].values.size();
  }
  return {index, std::move(choices)};
}

frontend::ParsedLaunch Study::spec(const StudyPoint& point) const {
  frontend::ParsedLaunch spec = launches[point.launch].spec;
  const std::filesystem::path directory = file.parent_path();
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    axes[axis].apply(spec, axes[axis].values[point.choices[axis]], directory);
  return spec;
}

std::uint64_t Study::combinations(Stage stage) const {
  std::uint64_t count = launches.size();
  for (const Axis& axis : axes) count *= axis.stage <= stage ? axis.values.size() : 1;
  return count;
}

std::uint64_t Study::first_point_with(Stage stage, std::uint64_t combination) const {
  return join_combinations(*this, stage, combination, 0);
}

std::uint64_t Study::point_in_turn(std::uint64_t turn) const {
  const std::uint64_t binaries = combinations(Stage::kBinary);
  const std::uint64_t turns_in_batch = kBinariesInBatch * (size() / binaries);
  const std::uint64_t first_binary = turn / turns_in_batch * kBinariesInBatch;
  const std::uint64_t width = std::min(kBinariesInBatch, binaries - first_binary);
  const std::uint64_t step = turn % turns_in_batch;
  return join_combinations(*this, Stage::kBinary, first_binary + step % width, step / width);
}

Study open_study(const std::filesystem::path& file) {
  Study study{.file = file, .text = frontend::read_text_file(file, frontend::kMaxTomlBytes)};
  frontend::StudyFile contents = frontend::parse_study_file(study.text, file);
  require_points_within_limit(contents);
  study.launches = std::move(contents.launches);
  study.profile = contents.profile;
  make_names_distinct(study.launches);
  for (const auto& varied : contents.varied) frontend::at_place(varied.place, [&] { add_axis(study, varied); });
  for (std::size_t launch = 0; launch < study.launches.size(); ++launch) {
    study.launches[launch].spec.dumps.clear();  // every point would write the same files
    check_launch(study, launch);
  }
  return study;
}

}  // namespace gcnsim::tools
