#include <gtest/gtest.h>

#include <limits>

#include "isa/error.h"
#include "tools/results/row.h"

namespace gcnsim::test {
namespace {

TEST(RowLine, KeepsEveryValueAndRefusesEveryCut) {
  const tools::Row row{{{"a\tb", "größe\\n\t\n\r\\\\I\\"},
                        {"least", std::numeric_limits<std::int64_t>::min()},
                        {"tiny", -std::numeric_limits<double>::denorm_min()},
                        {"whole", 3.0},
                        {"third", 1.0 / 3},
                        {"empty", ""},
                        {"missing", {}}},
                       {{"profile/lines", {{"file", ">"}}}, {"bare", {}}}};
  const std::string line = tools::row_line(row);
  EXPECT_EQ(line.find('\n'), line.npos);
  EXPECT_EQ(tools::parse_row_line(line), row);
  for (std::size_t size = 0; size < line.size(); ++size)
    EXPECT_THROW(tools::parse_row_line(line.substr(0, size)), InputError) << size;
}

}  // namespace
}  // namespace gcnsim::test
