#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "tests/tools/study/study_test.h"
#include "tools/study/journal.h"

namespace gcnsim::test {
namespace {

using testing::HasSubstr;

class StudyRecovery : public StudyTest {
 protected:
  static constexpr int kPoints = 60;

  // A third of its points fail.
  StudyRecovery() {
    write_study("reserve_vgprs = [1, 64, 128]\ncus = [1, 2, 3, 4]\nargs.rounds = [300, 400, 500, 600, 700]\n");
  }

  std::string undisturbed_table() const {
    json("study study.toml --out undisturbed.h5 --jobs 1");
    return table("undisturbed.h5");
  }

  // Signals the study once its journal has this many points, and this much later.
  void interrupt(std::string_view signal, int points, double seconds) const {
    shell(fmt::format(R"(env --default-signal '{}' {} & study=$!
      until [ -e out.h5 ] || ! kill -0 $study || [ $(cat out.h5.parts/*.journal* | grep -c '.$') -gt {} ]; do :; done
      sleep {}; kill -{} $study; wait)",
                      GCNSIM_PROGRAM, kStudy, points, seconds, signal));
  }

  // With no file larger than this many blocks of 512 bytes.
  Outcome on_small_disk(int blocks) const {
    return shell(fmt::format("ulimit -f {}; '{}' {}", blocks, GCNSIM_PROGRAM, kStudy));
  }

  int finished_points() const { return json(kStudy + " --dry-run")["reused"]; }

  void expect_refusal(const std::string& cause) const {
    const std::string listing = "cat out.h5 out.h5.parts/* | cksum";
    const std::string before = shell(listing).out;
    expect_failure(2, kStudy, {cause, "--overwrite"});
    EXPECT_EQ(shell(listing).out, before);
  }
};

TEST_F(StudyRecovery, KilledAtRandomMomentsItEndsWithTheSameTable) {
  const std::string expected = undisturbed_table();
  std::mt19937 random(8);
  interrupt("KILL", -1, 0.02);
  int kept = 0;
  for (int points = 0; points < kPoints; points += 1 + static_cast<int>(random() % 12)) {
    interrupt(random() % 2 == 0 ? "KILL" : "INT", points, static_cast<double>(random() % 5000) * 1e-6);
    const int now = finished_points();
    EXPECT_GE(now, kept);
    kept = now;
  }
  EXPECT_GT(kept, kPoints / 2);
  interrupt("KILL", kPoints - 1, 0.005);  // in the merge
  kept = finished_points();
  EXPECT_EQ(json(kStudy)["reused"], kept);
  EXPECT_EQ(table(), expected);
  EXPECT_EQ(shell("ls -d out.h5*").out, "out.h5\n");
}

TEST_F(StudyRecovery, TornAndDamagedLinesRunAgain) {
  json(kStudy + " --shard 1/1");
  shell("cd out.h5.parts; truncate -s -40 *.journal*; sed -i '7s/launch/lunch!/; 9p' *.journal*");
  const Outcome outcome = gcnsim(kStudy + " --shard 1/1");
  EXPECT_THAT(outcome.err, HasSubstr("kept 58 of 60 points"));
  EXPECT_EQ(json(kStudy)["reused"], kPoints);
  EXPECT_EQ(table(), undisturbed_table());
}

TEST_F(StudyRecovery, AFullDiskLosesNothing) {
  const std::string expected = undisturbed_table();
  const Outcome in_journal = on_small_disk(100);
  EXPECT_EQ(in_journal.status, 1);
  EXPECT_THAT(in_journal.err, HasSubstr("File too large"));
  EXPECT_THAT(in_journal.err, HasSubstr("carries on"));
  const int kept = finished_points();
  EXPECT_GT(kept, 0);
  EXPECT_LT(kept, kPoints);
  EXPECT_EQ(json(kStudy + " --shard 1/1")["reused"], kept);

  const auto results_blocks = static_cast<int>(read("undisturbed.h5").size() / 512);
  for (const int blocks : {1, results_blocks / 2, results_blocks - 1}) {
    const Outcome in_merge = on_small_disk(blocks);
    EXPECT_EQ(in_merge.status, 1);
    EXPECT_THAT(in_merge.err, HasSubstr("cannot write"));
    EXPECT_FALSE(exists("out.h5"));
  }
  EXPECT_EQ(json(kStudy)["reused"], kPoints);
  EXPECT_EQ(table(), expected);
}

TEST_F(StudyRecovery, ACompilerThatTheHostStopsIsNoResult) {
  write("clang", "#!/bin/sh\ncase \"$*\" in *internalize*) . ./trouble;; esac\nexec clang-19 \"$@\"\n");
  shell("chmod +x clang");
  write_study("compiler = ['./clang']\nvgprs = [32]\n");
  for (const std::string trouble : {"kill -KILL $$", "echo 'error: x.o: No space left on device' >&2; exit 1"}) {
    write("trouble", trouble);
    EXPECT_EQ(shell(fmt::format("GCNSIM_CACHE_DIR=cache '{}' {}", GCNSIM_PROGRAM, kStudy)).status, 1);
    EXPECT_EQ(finished_points(), 0);
  }
  write("trouble", "kill -SEGV $$");
  EXPECT_EQ(shell(fmt::format("GCNSIM_CACHE_DIR=cache '{}' {}", GCNSIM_PROGRAM, kStudy)).status, 0);
  EXPECT_THAT(column("status")[0], HasSubstr("signal 11"));
}

TEST_F(StudyRecovery, APointWithoutMemoryIsNoResult) {
  write_study("args.rounds = [1]\nglobal = [16777216, 64]\nmode = ['functional']\n");
  expect_failure(1, kStudy + " --memory 48M --jobs 1", {"1 point ran out of memory", "--memory"});
  const nlohmann::json summary = json(kStudy);
  EXPECT_EQ(summary["reused"], 1);
  EXPECT_EQ(summary["failed"], 0);
}

TEST_F(StudyRecovery, ShardsOfAnySplitMergeIntoTheSameTable) {
  const std::string merge = "merge study.toml --out out.h5";
  expect_failure(2, merge, {"nothing to merge"});
  EXPECT_EQ(json(kStudy + " --shard 2/4")["points"], 15);
  expect_failure(2, merge, {"15 of 60", "shards of 4 are incomplete: 1, 3, 4"});
  EXPECT_EQ(json(kStudy + " --shard 2/2")["reused"], 15);
  shell(fmt::format("for i in 1 3; do '{}' {} --shard $i/4 & done; wait", GCNSIM_PROGRAM, kStudy));
  EXPECT_FALSE(exists("out.h5"));
  EXPECT_EQ(json(merge)["failed"], kPoints / 3);
  EXPECT_EQ(table(), undisturbed_table());
  EXPECT_EQ(json(kStudy + " --shard 1/4")["reused"], 15);
  EXPECT_EQ(json(merge)["reused"], kPoints);
  EXPECT_FALSE(exists("out.h5.parts"));
}

TEST_F(StudyRecovery, ARunningShardKeepsOutItsTwinAndTheMerge) {
  json(kStudy + " --shard 1/1");
  const std::string parts = path("out.h5.parts");
  const tools::JournalWriter running(parts, tools::journals_in(parts).at(0).fingerprint, {});
  expect_failure(2, kStudy, {"still working"});
  expect_failure(2, "merge study.toml --out out.h5", {"still working"});
}

TEST_F(StudyRecovery, ChangedInputsAreNoticed) {
  write("card.toml", "base = 'mi50'\n");
  write("it's 2.h", "\n");
  shell(R"(printf '#if FACTOR == 2\n#include "it'\''s 2.h"\n#endif\n' >>factor.h)");
  const std::string dump = "run scale.cl --global 64 --arg rounds=0 --dump x=x.npy --arg 'x=int[2048]:";
  json(dump + "1'");
  const std::string vary = "device = ['card.toml']\ndefines.FACTOR = [1, 2]\nargs.x = ['x.npy']\n";
  write_study(vary);
  json(kStudy + " --shard 1/2");
  const auto expect_noticed = [&](const std::string& cause) {
    expect_refusal(cause);
    EXPECT_EQ(json(kStudy + " --overwrite")["reused"], 0);
  };
  shell("echo >>scale.cl");
  expect_noticed("source or data");
  write("it's 2.h", "#define UNUSED\n");
  expect_noticed("source or data");
  json(dump + "2'");
  expect_noticed("source or data");
  write("card.toml", "base = 'mi50'\nclock_mhz = 900\n");
  expect_noticed("its devices");
  write_study(vary + "l1.replacement = ['lru']\n");
  expect_noticed("its settings");

  // Neither a comment nor a move is a change.
  shell("echo '# a remark' >>study.toml; mkdir moved; mv *.h *.cl *.toml *.npy moved");
  EXPECT_EQ(json("study \"$PWD/moved/study.toml\" --out out.h5 --overwrite")["reused"], 2);
}

TEST_F(StudyRecovery, OtherFilesAreLeftAlone) {
  write("out.h5", "a year's notes");
  expect_refusal("not a results file");
  for (const std::string out : {"study.toml", "scale.cl", "factor.h", "/dev/null", "lessons"})
    expect_failure(2, "study study.toml --overwrite --out " + out, {"--out needs"});
}

}  // namespace
}  // namespace gcnsim::test
