#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "tests/tools/program_test.h"

namespace gcnsim::test {

// Runs a broken kernel whose source marks, in comments, the lines that the diagnosis must name.
class DiagnosisTest : public ProgramTest {
 protected:
  static constexpr std::array kModes{"timed", "sampled", "functional"};

  void write_kernel(const std::string& file, const std::string& source) { write(file_ = file, source_ = source); }

  // "k.cl:3", for the first line that holds the mark.
  std::string line_of(const std::string& mark = "HERE") const {
    const std::string before = source_.substr(0, source_.find(mark));
    EXPECT_NE(before, source_) << mark;
    return fmt::format("{}:{}", file_, std::ranges::count(before, '\n') + 1);
  }

  // Expects status 3, and a message that begins at HERE and has all of the fragments.
  void expect_diagnosis(const std::string& options, const std::vector<std::string>& fragments) const {
    SCOPED_TRACE(source_ + '\n' + options);
    const Outcome outcome = gcnsim(fmt::format("run {} {}", file_, options));
    EXPECT_EQ(outcome.status, 3) << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr(fmt::format("gcnsim: {}: in kernel 'k': ", line_of())));
    for (const std::string& fragment : fragments) EXPECT_THAT(outcome.err, testing::HasSubstr(fragment));
  }

  void expect_in_every_mode(const std::string& options, const std::vector<std::string>& fragments) const {
    for (const char* mode : kModes) expect_diagnosis(fmt::format("{} --mode {}", options, mode), fragments);
  }

  void expect_to_finish(const std::string& options) const {
    for (const char* mode : kModes) prose(fmt::format("run {} {} --mode {}", file_, options, mode));
  }

 private:
  std::string file_;
  std::string source_;
};

}  // namespace gcnsim::test
