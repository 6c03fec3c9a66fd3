#include "tests/tools/program_test.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

namespace gcnsim::test {

ProgramTest::ProgramTest() {
  std::filesystem::copy(GCNSIM_WORKLOADS, folder_.path(), std::filesystem::copy_options::recursive);
}

Outcome ProgramTest::shell(const std::string& command) const {
  const int status = std::system(fmt::format("cd '{}' && ({}) >.out 2>.err", folder_.path(), command).c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

Outcome ProgramTest::gcnsim(const std::string& arguments) const {
  return shell(fmt::format("'{}' {}", GCNSIM_PROGRAM, arguments));
}

std::string ProgramTest::prose(const std::string& arguments) const {
  Outcome outcome = gcnsim(arguments);
  EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 100U) << line;
  std::ranges::replace(outcome.out, '\n', ' ');
  return outcome.out;
}

nlohmann::json ProgramTest::json(const std::string& arguments) const {
  const Outcome outcome = gcnsim(arguments + " --json");
  EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

void ProgramTest::expect_failure(int status, const std::string& arguments,
                                 std::initializer_list<std::string> fragments) const {
  SCOPED_TRACE(arguments);
  const Outcome outcome = gcnsim(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  for (const std::string& fragment : fragments) EXPECT_THAT(outcome.err, testing::HasSubstr(fragment));
}

}  // namespace gcnsim::test
