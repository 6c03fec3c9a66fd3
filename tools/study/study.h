#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "frontend/launch/launch_spec.h"
#include "tools/study/axis.h"

namespace gcnsim::tools {

inline constexpr std::uint64_t kMaxStudyPoints = 10'000'000;

struct StudyLaunch {
  std::string name;  // unique in its study
  frontend::LaunchSpec spec;
};

// One combination: a launch, and for each axis the position of a value.
struct StudyPoint {
  std::size_t launch = 0;
  std::vector<std::size_t> choices;
};

// Every launch under every combination of the axes' values. Points count from 0, with the launch changing slowest
// and the last axis fastest.
struct Study {
  std::filesystem::path file;
  std::vector<StudyLaunch> launches;
  std::vector<Axis> axes;

  std::uint64_t size() const;
  StudyPoint point(std::uint64_t index) const;
  frontend::LaunchSpec spec(const StudyPoint& point) const;

  // The combinations of a launch and the axes whose effect comes no later than `stage`; other axes keep their
  // first value. These two count them, and give the index of one.
  std::uint64_t combinations(Stage stage) const;
  std::uint64_t combination(Stage stage, std::uint64_t number) const;
  // The point to run in this turn. Points that share a binary come close together, so that few are kept at once.
  std::uint64_t point_in_turn(std::uint64_t turn) const;
};

// Reads a study file, and checks its keys and values. Throws InputError.
Study open_study(const std::filesystem::path& file);

}  // namespace gcnsim::tools
