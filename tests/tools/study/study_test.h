#pragma once

#include <string>
#include <vector>

#include "tests/tools/program_test.h"
#include "tools/results/reader.h"

namespace gcnsim::test {

// Has scale.cl, whose loop runs `rounds` times, and its header.
class StudyTest : public ProgramTest {
 protected:
  static inline const std::string kLaunch = R"([[launch]]
file = "scale.cl"
global = [256]
local = [64]
mode = "timed"
args = { rounds = 3 }
set = { cus = 2 }
)";
  static inline const std::string kStudy = "study study.toml --out out.h5";

  StudyTest() {
    write("factor.h", "#ifndef FACTOR\n#define FACTOR 3\n#endif\n");
    write("scale.cl", R"(#include "factor.h"
kernel void scale(global int* x, int rounds) {
  for (int i = 0; i < rounds; ++i) x[get_global_id(0) + 256 * (i & 7)] *= FACTOR;
})");
  }

  void write_study(const std::string& vary) const { write("study.toml", kLaunch + "[vary]\n" + vary); }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }

  std::vector<std::string> column(const std::string& name, const std::string& file = "out.h5") const {
    const tools::ResultsTable points = tools::read_points(path(file), {name});
    std::vector<std::string> texts;
    for (std::size_t row = 0; row < points.rows; ++row) texts.push_back(tools::value_text(points.at(row, name)));
    return texts;
  }

  // Every column but the host's times.
  std::string table(const std::string& file = "out.h5") const {
    std::string text;
    for (const tools::Column& column : tools::read_points(path(file)).columns) {
      if (column.name.starts_with("host.")) continue;
      text += '\n' + column.name;
      for (const tools::Value& value : column.values) text += '\t' + tools::value_text(value);
    }
    return text;
  }
};

}  // namespace gcnsim::test
