#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frontend/launch/bound_launch.h"
#include "frontend/options/parsed_launch.h"
#include "tests/support/scratch_folder.h"

namespace gcnsim::frontend {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline auto HasNote(const std::string& words) {  // NOLINT(readability-identifier-naming): as matchers are named
  return Contains(::testing::Field(&Note::text, HasSubstr(words)));
}

using Words = std::vector<std::string>;

// A finished launch whose buffers can still be read.
struct Finished {
  std::unique_ptr<sim::Gpu> gpu;
  std::unique_ptr<BoundLaunch> launch;
  RunResult result;
};

class FrontendTest : public ::testing::Test {
 protected:
  // Options are such as "arg n=4". Files are in `folder`.
  ParsedLaunch spec(const std::string& file, const Words& options = {}) const;
  static Build build(const ParsedLaunch& launch, const Budget& budget = {});
  static Finished run(const ParsedLaunch& launch, const Budget& budget = {});

  // Runs a compiler as its user would, with the device libraries at hand, and returns the path of `output`.
  std::string compile(Words command, const std::string& input, const std::string& output) const;
  static Words opencl_command(const std::string& compiler, const std::string& target, const Words& more = {});
  static Words hip_command(const std::string& compiler, const std::string& target, const Words& more = {});

  test::ScratchFolder folder;
};

// The message of the InputError that `work` throws; empty if it throws none.
std::string refusal(const std::function<void()>& work);

// `count` values, each computed from its index.
template <typename Formula>
auto tabulate(int count, Formula formula) {
  std::vector<decltype(formula(0))> values(count);
  for (int i = 0; i < count; ++i) values[i] = formula(i);
  return values;
}

}  // namespace gcnsim::frontend
