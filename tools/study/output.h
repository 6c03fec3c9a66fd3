#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tools/study/earlier_study.h"
#include "tools/study/inputs.h"
#include "tools/study/shard.h"
#include "tools/study/study.h"

namespace gcnsim::tools {

// How far a study, or a shard of it, has come.
struct StudyTally {
  std::uint64_t points = 0;
  std::uint64_t finished = 0;
  std::uint64_t failed = 0;  // of those finished
};

// A study's results file and, until that is written, the folder of journals beside it.
class StudyOutput {
 public:
  // Throws InputError if either holds anything but the results of these very inputs, unless `overwrite` lets it
  // delete them. The file may lack some values of the axes, and then stays until the merge replaces it. The study and
  // its inputs must outlive it.
  StudyOutput(const Study& study, const StudyInputs& inputs, const std::filesystem::path& file, bool overwrite = false);

  const std::filesystem::path& file() const { return file_; }
  // "results.h5.parts". The first shard to run makes it, and merge() removes it with all that it holds.
  std::filesystem::path parts_folder() const;

  // Whether the results file has been written.
  bool is_merged() const;
  StudyTally tally(Shard shard = {}) const;
  // By point, whether it has been saved.
  std::vector<bool> finished_points() const;
  // The numbers, from 1, of the shards that still lack points. Journals from any other split count too.
  std::vector<int> incomplete_shards(int count) const;
  // Writes the results file, unless it is there. Throws InputError if points are missing or a shard is running.
  StudyTally merge(const JobOptions& options = {}) const;

 private:
  enum class PointState : std::uint8_t { kMissing, kDone, kFailed };
  using PointStates = std::vector<PointState>;

  PointStates point_states() const;
  // Why the results file may not be kept; empty if it is absent or this study's.
  std::string objection_to_file() const;
  bool holds_earlier_study() const;
  void add_earlier_points_to_journal() const;
  StudyTally write_results(const JobOptions& options) const;
  [[noreturn]] void refuse_incomplete(const StudyTally& done) const;

  const Study& study_;
  const StudyInputs& inputs_;
  std::filesystem::path file_;
  std::optional<EarlierStudy> earlier_;
};

}  // namespace gcnsim::tools
