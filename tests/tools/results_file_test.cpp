#include <gmock/gmock.h>
#include <sys/resource.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <iostream>
#include <random>

#include "frontend/device/device_file.h"
#include "tests/support/scratch_folder.h"
#include "tools/results/reader.h"
#include "tools/results/writer.h"

namespace gcnsim::tools {
namespace {

using Values = std::vector<Value>;

Value whole(std::int64_t number) { return number; }

// More than the writer's block, with holes, and with a column that only later rows have.
std::vector<Row> random_rows() {
  std::mt19937_64 random(8);
  const std::array<std::string, 4> texts{"ok", "two\nlines", "\"é\\ 波\"", "=1+1"};
  std::vector<Row> rows(700);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const double real = std::bit_cast<double>(random());
    rows[index].cells = {{"launch", texts[random() % texts.size()]},
                         {"cycles", random() % 4 == 0 ? Value() : whole(random() >> 1)},
                         {"defines.N", random() % 4 == 0 ? Value() : whole(static_cast<int>(random() % 5) - 2)},
                         {"seconds", std::isfinite(real) && random() % 4 != 0 ? Value(real) : Value()}};
    if (index > 600) rows[index].cells.push_back({"late", 2.0});
  }
  return rows;
}

void write_results(const std::string& path, const std::vector<Row>& rows, const Provenance& provenance = {}) {
  ResultsWriter writer(path, provenance);
  for (const Row& row : rows) writer.add(row);
  writer.finish();
}

std::ptrdiff_t files_in(const test::ScratchFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

TEST(ResultsFile, ARowSurvivesAsOneLineAndNoPartOfOnePassesForIt) {
  std::vector<Row> rows = random_rows();
  rows.front().details = {{"profile/lines", {{"line", whole(3)}}}};
  for (const Row& row : rows) {
    const std::string line = row_line(row);
    ASSERT_EQ(line.find('\n'), line.npos);
    ASSERT_EQ(parse_row_line(line), row);
  }
  const std::string line = row_line(rows.front());
  for (std::size_t size = 0; size < line.size(); ++size) EXPECT_THROW(parse_row_line(line.substr(0, size)), InputError);
}

TEST(ResultsFile, KeepsEveryValueAndItsProvenance) {
  const test::ScratchFolder folder;
  const std::vector<Row> rows = random_rows();
  const Provenance provenance{.command = "study",
                              .fingerprint = "f00d",
                              .study = std::string(100'000, '#') + "é\n",
                              .varied = {"defines.N", "budget"},
                              .sources = {{"a é.cl", "12"}, {"b.cl", "34"}},
                              .compilers = {{"clang", "version 1"}}};
  write_results(folder.path("r.h5"), rows, provenance);

  EXPECT_EQ(read_provenance(folder.path("r.h5")), provenance);
  const ResultsTable points = read_points(folder.path("r.h5"));
  ASSERT_EQ(points.rows, rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const char* column : {"launch", "cycles", "defines.N", "seconds", "late", "budget"})
      ASSERT_EQ(points.at(row, column), value_in(rows[row].cells, column)) << column << " of row " << row;
  }
  EXPECT_EQ(files_in(folder), 1);
}

TEST(ResultsFile, AColumnTakesTheTypeThatHoldsAllItsValues) {
  const test::ScratchFolder folder;
  write_results(folder.path("r.h5"),
                {{{{"clock", whole(900)}, {"word", whole(4)}}}, {{{"clock", 0.5}, {"word", "caf\xe9"}}}});
  const ResultsTable points = read_points(folder.path("r.h5"), {"clock", "word"});
  ASSERT_EQ(points.columns.size(), 2U);
  EXPECT_EQ(points.find("clock")->values, (Values{900.0, 0.5}));
  EXPECT_EQ(points.find("word")->values, (Values{"4", "caf\uFFFD"}));
}

TEST(ResultsFile, DevicesThatDifferInAnySettingHaveDifferentIds) {
  const sim::Device usual = frontend::load_device(frontend::kDefaultDevice).device;
  for (const sim::Choice& choice : sim::choices()) {
    sim::Device changed = usual;
    changed.*choice.field = "other";
    EXPECT_NE(device_id(changed), device_id(usual)) << choice.key;
    EXPECT_EQ(value_in(device_cells(changed), choice.key), Value("other"));
  }
  for (const sim::Parameter& parameter : sim::parameters()) {
    sim::Device changed = usual;
    parameter.set(changed, parameter.get(usual) == parameter.least ? parameter.most : parameter.least);
    EXPECT_NE(device_id(changed), device_id(usual)) << parameter.key;
  }
}

// A limit on file size fails writes as a full disk does. The exit shows that HDF5 does not crash afterwards.
[[noreturn]] void write_within(rlim_t bytes, const std::string& path, const std::vector<Row>& rows) {
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
  try {
    write_results(path, rows);
  } catch (const InputError& error) {
    std::cerr << error.what();
    std::exit(2);
  }
  std::exit(0);
}

TEST(ResultsFile, AFullDiskIsOneErrorAndLeavesTheOldFile) {
  const test::ScratchFolder folder;
  std::vector<Row> rows = random_rows();
  rows.resize(100);
  const std::string path = folder.path("r.h5");
  write_results(path, rows);
  const std::string old = folder.read("r.h5");
  for (std::size_t bytes = 500; bytes < old.size(); bytes += old.size() / 40) {
    EXPECT_EXIT(write_within(bytes, path, rows), testing::ExitedWithCode(2), "^cannot write [^\n]*: File too large$")
        << bytes;
  }
  EXPECT_EQ(folder.read("r.h5"), old);
  EXPECT_EQ(files_in(folder), 1);
}

}  // namespace
}  // namespace gcnsim::tools
