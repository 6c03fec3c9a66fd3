#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tools/results/reader.h"

namespace gcnsim::tools {

struct Results {
  std::filesystem::path path;
  Provenance provenance;
  ResultsTable points;

  std::vector<std::string> launches() const;
  // The varied columns that have more than one value.
  std::vector<std::string> changing_settings() const;
};

// Throws InputError, also if the file lacks a column that every results file has.
Results read_results(const std::filesystem::path& path);

// How the user would type a setting's value.
std::string setting_text(const Value& value);
// In the order that they first appear.
std::vector<std::string> distinct_settings(const Column& column);

// Chooses each point's baseline: the point of the same launch that has these values, and shares its other settings.
struct BaselineChoice {
  std::vector<std::string> values;  // KEY=VALUE; a varied setting that is not named keeps its first value
  std::vector<std::string> per;     // settings that a point shares with its baseline
  bool any_output = false;          // the user vouches that points whose outputs differ do the same job
};

// Whether a point does the same work as its baseline. The same program and input do, even if the output varies.
enum class Job : std::uint8_t {
  kSame,
  kChanged,  // another program or input, with another output
  kUnknown,  // another program or input, and sampling left no outputs to compare
};

struct SpeedUps {
  Cells baseline;
  ResultsTable points;  // the file's, with `speed_up`, and `same_output` as its baseline
  // A row for each combination of settings, with the geometric mean of its `speed_up`. Every mean covers the same
  // `launches`, so it is missing if one of those has no speed-up here.
  ResultsTable means;
  std::vector<std::string> left_out;  // the other launches, which have a baseline without a time
  // By point. Where it is kChanged there is no `speed_up`.
  std::vector<Job> jobs;
  std::vector<std::string> job_settings;  // those in which the points with a changed job differ from their baselines
  std::size_t too_close =
      0;             // points without a `speed_up`, as one of the two is sampled and the other within its error
  double error = 0;  // the largest of any sampled point
};

// A speed-up is a ratio of `seconds`, which also holds where the clock varies. Throws InputError.
SpeedUps speed_ups(const Results& results, const BaselineChoice& choice);

struct Comparison {
  std::vector<std::string> settings;  // those that vary in either file
  // A row for each pair of points: `launch`, the settings, `first.` and `second.` `status`, `cycles` and `seconds`,
  // the second's `speed_up` over the first, and `same_output`.
  ResultsTable pairs;
  Value mean_speed_up;        // over the pairs that have one, and whose outputs do not differ
  std::size_t averaged = 0;   // how many those are
  std::size_t too_close = 0;  // as in SpeedUps
  std::size_t only_in_first = 0;
  std::size_t only_in_second = 0;
  std::vector<std::string> changes;  // of versions and sources, in sentences
};

// Pairs points that have the same launch and the same values of the settings that both files vary.
// Throws InputError if none do, or if that does not settle the pairs.
Comparison compare(const Results& first, const Results& second, bool any_output);

}  // namespace gcnsim::tools
