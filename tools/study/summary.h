#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "tools/study/runner.h"

namespace gcnsim::tools {

// What a command did to a study.
struct StudySummary {
  std::filesystem::path out;   // empty for a dry run that names none
  std::optional<Shard> shard;  // if present, the counts are its own
  bool is_dry_run = false;
  StudyTally tally;
  StudyWork work;
  PointNotes notes;  // of the results file; or, for a shard, of the points that it ran
  double seconds = 0;

  std::uint64_t reused() const { return tally.finished - work.points; }
};

}  // namespace gcnsim::tools
