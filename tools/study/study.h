#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "frontend/options/study_file.h"
#include "tools/study/axis.h"

namespace gcnsim::tools {

// A study works on this many binaries at a time, enough for a large host to compile side by side.
inline constexpr std::uint64_t kBinariesInBatch = 64;

using StudyLaunch = frontend::StudyFile::Launch;

// One combination: a launch, and for each axis the position of a value.
struct StudyPoint {
  std::size_t launch = 0;
  std::vector<std::size_t> choices;
};

// Every launch under every combination of the axes' values. Points count from 0, with the launch changing slowest
// and the last axis fastest.
struct Study {
  std::filesystem::path file;
  std::string text;
  std::vector<StudyLaunch> launches;  // each with a name of its own
  std::vector<Axis> axes;
  bool profile = false;

  std::uint64_t size() const;
  StudyPoint point(std::uint64_t index) const;
  frontend::ParsedLaunch spec(const StudyPoint& point) const;

  // The combinations of a launch and the axes that act no later than `stage`. The first counts them, and the second
  // gives the first point that has one.
  std::uint64_t combinations(Stage stage) const;
  std::uint64_t first_point_with(Stage stage, std::uint64_t combination) const;
  // The point to run in this turn. Points that share a binary come close together, so that few are kept at once.
  std::uint64_t point_in_turn(std::uint64_t turn) const;
};

// Reads a study file, and checks its keys and values. Throws InputError.
Study open_study(const std::filesystem::path& file);

}  // namespace gcnsim::tools
