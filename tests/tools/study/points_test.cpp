#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/tools/study/study_test.h"
#include "tools/study/study.h"

namespace gcnsim::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(StudyTest, EachPointIsWhatRunGives) {
  write_study(R"(vgprs = ["default", 32]
defines.FACTOR = [2, 77]
"dram.gb_per_s" = [1.5, 500]
args.rounds = [5]
)");
  const nlohmann::json summary = json(kStudy);
  EXPECT_EQ(summary["points"], 8);
  EXPECT_EQ(summary["reused"], 0);
  EXPECT_EQ(summary["failed"], 0);
  EXPECT_EQ(summary["out"], "out.h5");
  EXPECT_FALSE(exists("out.h5.parts"));
  EXPECT_THAT(column("budget"), ElementsAre("", "", "", "", "32", "32", "32", "32"));
  EXPECT_THAT(column("defines.FACTOR"), ElementsAre("2", "2", "77", "77", "2", "2", "77", "77"));

  for (const int row : {0, 3, 5, 6}) {
    const nlohmann::json run = json(fmt::format(
        "run scale.cl --global 256 --local 64 --arg rounds=5 --set cus=2 {} -DFACTOR={} --set dram.gb_per_s={}",
        row < 4 ? "" : "--vgprs 32", row % 4 < 2 ? 2 : 77, row % 2 == 0 ? 1.5 : 500));
    EXPECT_EQ(column("cycles")[row], run["cycles"].dump()) << row;
    EXPECT_EQ(column("output_hash")[row], run["output_hash"].get<std::string>()) << row;
  }
}

TEST_F(StudyTest, DevicesAndTargetsGetTheirOwnCode) {
  const std::string old_code = json("disasm scale.cl --local 64 --device hd7970")["code_bytes"].dump();
  const std::string new_code = json("disasm scale.cl --local 64 --device mi50")["code_bytes"].dump();
  ASSERT_NE(old_code, new_code);
  for (const std::string vary : {R"(device = ["hd7970", "mi50"])", R"(target = ["gfx600", "gfx906"])"}) {
    write_study(vary);
    json(kStudy + " --overwrite");
    EXPECT_THAT(column("status"), Each("ok"));
    EXPECT_THAT(column("code_bytes"), ElementsAre(old_code, new_code));
  }
}

TEST_F(StudyTest, AFailedPointIsARowWithItsReason) {
  write_study(R"(local = [64, 2048]
args.x = ["int[2048]", "int[4]"]
defines.FACTOR = [2, "nonsense"]
)");
  EXPECT_EQ(json(kStudy)["failed"], 7);
  const std::vector<std::string> status = column("status");
  EXPECT_EQ(status[0], "ok");
  EXPECT_THAT(status[1], HasSubstr("undeclared identifier 'nonsense'"));
  EXPECT_THAT(status[2], HasSubstr("past the end of"));
  EXPECT_THAT(status[4], HasSubstr("cannot fit a CU"));
  const nlohmann::json again = json(kStudy);
  EXPECT_EQ(again["reused"], 8);
  EXPECT_EQ(again["failed"], 7);
}

TEST_F(StudyTest, LaunchesComeFromTablesFilesAndFolders) {
  const std::string launch = "file = '../scale.cl'\nglobal = 64\nargs.rounds = 1\ndumps.x = 'x.npy'\n";
  write("captures/002-b.toml", launch);
  write("captures/001-a.toml", launch);
  write("study.toml", R"(format = 1
profile = true
launch = ["captures", "captures/001-a.toml", { file = "captures/002-b.toml", name = "größer", global = 128 }]
)");
  json(kStudy);
  EXPECT_THAT(column("launch"), ElementsAre("001-a", "002-b", "001-a-2", "größer"));
  EXPECT_THAT(column("counters.waves"), ElementsAre("1", "1", "1", "2"));
  EXPECT_THAT(read("out.h5"), HasSubstr("resident"));
  EXPECT_FALSE(exists("captures/x.npy"));
}

TEST_F(StudyTest, EachBinaryIsCompiledOnce) {
  write_study("cus = [1, 2, 3]\nvgprs = [32, 64]\nargs.rounds = [1, 2]\nglobal = [64, 128]\n");
  json(kStudy);
  EXPECT_EQ(std::ranges::count(column("host.compile_seconds"), "0"), 24 - 2);

  shell(
      "clang-19 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -xcl -o fill.co - <<'END'\n"
      "kernel void fill(global int* x, int value) { *x = value; }\nEND\n");
  write("study.toml", "launch = 'fill.co'\n[vary]\nglobal = 64\nargs.1 = [1, 2, 3]\n");
  json(kStudy + " --overwrite");
  EXPECT_THAT(column("device"), Each("vega64"));
  EXPECT_EQ(std::ranges::count(column("host.compile_seconds"), "0"), 3 - 1);
  const std::vector<std::string> hashes = column("output_hash");
  EXPECT_EQ(std::set(hashes.begin(), hashes.end()).size(), 3U);
}

TEST_F(StudyTest, ADryRunCountsAndWritesNothing) {
  write_study("vgprs = [32, 64, 128]\nscheduler = ['oldest', 'round-robin']\n\"simd.vgprs\" = [256, 512]\n");
  EXPECT_THAT(prose("study study.toml --dry-run"), HasSubstr("12 points"));
  EXPECT_EQ(json(kStudy + " --dry-run")["points"], 12);
  EXPECT_EQ(json(kStudy + " --dry-run --shard 2/5")["points"], 3);
  EXPECT_EQ(json(kStudy + " --dry-run --shard 3/5")["points"], 2);
  EXPECT_FALSE(exists("out.h5") || exists("out.h5.parts"));
}

TEST_F(StudyTest, MistakesAreRefusedBeforeAnyWork) {
  std::string huge;
  for (int axis = 0; axis < 70; ++axis) huge += fmt::format("defines.D{} = [0, 1]\n", axis);
  for (const auto& [vary, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"vgpr = [32]", "study.toml:9: cannot vary 'vgpr'; did you mean 'vgprs'?"},
           {"simd.vgrps = [32]", "did you mean 'simd.vgprs'?"},
           {"defins.N = [1]", "did you mean 'defines.N'?"},
           {"args.ronuds = [1]", "did you mean 'args.rounds'?"},
           {"scheduler = ['oldset']", "oldest"},
           {"device = ['mi5']", "did you mean 'mi50'?"},
           {"compiler = ['no-such-clang']", "cannot run no-such-clang"},
           {"args.x = ['absent.npy']", "cannot read absent.npy"},
           {"cus = ['many']", "cus takes a number"},
           {"vgprs = [[32, 64]]", "whole numbers"},
           {"cus = []", "at least one value"},
           {"simd.vgprs = [256]\n'simd.vgprs' = [512]", "varied twice"},
           {"[varry]", "did you mean 'vary'?"},
           {"[[launch]]\nfiel = 'scale.cl'", "did you mean 'file'?"},
           {"[[launch]]\nfile = 'scale.cl'", "needs a grid"},
           {"[[launch]]\nfile = 'scale.cl'\nglobal = 64\nvgprs = [32, 64]", "belongs in [vary]"},
           {huge, "limit of 10,000,000 points"}}) {
    write_study(vary);
    expect_failure(2, kStudy, {message});
  }
  write_study("");
  expect_failure(2, "study study.toml", {"--out"});
  for (const std::string shard : {"0/2", "3/2", "2", "1/2/3", "a/b"})
    expect_failure(2, kStudy + " --shard " + shard, {"counts from 1"});
  write("study.toml", "format = 2\n" + kLaunch);
  expect_failure(2, kStudy, {"format 1"});
  EXPECT_FALSE(exists("out.h5") || exists("out.h5.parts"));
}

TEST_F(StudyTest, AMacroThatNoSourceMentionsGetsANote) {
  write_study("defines.FACTOR = [1]\ndefines.FATCOR = [1]\n");
  EXPECT_EQ(gcnsim(kStudy + " --dry-run").err, "gcnsim: note: no source or header mentions the varied macro FATCOR\n");
}

TEST(StudyOrder, TurnsVisitEveryPointOnceAndKeepBinariesTogether) {
  using enum tools::Stage;
  tools::Study study{.launches = std::vector<tools::StudyLaunch>(3)};
  for (const auto& [stage, values] : {std::pair(kRun, 4), {kSource, 7}, {kRun, 2}, {kBinary, 11}})
    study.axes.push_back({.stage = stage, .values = std::vector<std::string>(values)});

  std::set<std::uint64_t> points;
  std::map<std::array<std::size_t, 3>, int> turns_had;
  std::uint64_t binaries_in_use = 0;
  for (std::uint64_t turn = 0; turn < study.size(); ++turn) {
    points.insert(study.point_in_turn(turn));
    const auto [launch, choices] = study.point(study.point_in_turn(turn));
    const int had = ++turns_had[{launch, choices[1], choices[3]}];
    if (had == 1) ++binaries_in_use;
    if (had == 4 * 2) --binaries_in_use;
    ASSERT_LE(binaries_in_use, tools::kBinariesInBatch);
  }
  EXPECT_EQ(points.size(), 3U * 4 * 7 * 2 * 11);
  EXPECT_EQ(*points.rbegin(), points.size() - 1);
}

}  // namespace
}  // namespace gcnsim::test
