#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class Verdict : public ProgramTest {
 protected:
  // `bottleneck` also names the launch file that was built to have it.
  void expect_named_and_lifted(const std::string& bottleneck, const std::string& words, const std::string& lift) const {
    for (const std::string device : {"mi50", "hd7970"}) {
      SCOPED_TRACE(device);
      const nlohmann::json run = json(fmt::format("run bottlenecks/{}.toml --what-if --device {}", bottleneck, device));
      EXPECT_EQ(json(fmt::format("run bottlenecks/{}.toml --device {}", bottleneck, device))["bottleneck"], bottleneck);
      EXPECT_THAT(run["verdict"].get<std::string>(), StartsWith("Bound by " + words));
      EXPECT_EQ(run["what_if"][0]["lift"], lift);
      EXPECT_EQ(run["what_if"][0]["relieves"], bottleneck);
      EXPECT_GT(run["what_if"][0]["speed_up"], 1.5);
      for (const nlohmann::json& outcome : run["what_if"]) {
        EXPECT_EQ(outcome["status"], "ok");
        EXPECT_EQ(outcome["same_output"], true) << outcome["lift"];
      }
    }
  }

  std::string verdict_on(const std::string& body, const std::string& options) const {
    write("k.cl", "kernel void k(global uint* in, global uint* out) { const uint id = get_global_id(0);" + body + "}");
    return json("run k.cl " + options)["verdict"];
  }
};

TEST_F(Verdict, Alu) { expect_named_and_lifted("alu", "the vector ALU", "free_vector_alu"); }
TEST_F(Verdict, Latency) { expect_named_and_lifted("latency", "memory latency", "no_memory_latency"); }
TEST_F(Verdict, Bandwidth) { expect_named_and_lifted("bandwidth", "DRAM bandwidth", "endless_bandwidth"); }
TEST_F(Verdict, Lds) { expect_named_and_lifted("lds", "LDS bank conflicts", "no_bank_conflicts"); }
TEST_F(Verdict, Fetch) { expect_named_and_lifted("fetch", "instruction fetch", "perfect_icache"); }
TEST_F(Verdict, Spills) { expect_named_and_lifted("spills", "register spills", "free_spills"); }
TEST_F(Verdict, Barrier) { expect_named_and_lifted("barrier", "barriers", "free_barriers"); }
TEST_F(Verdict, TooFewGroups) { expect_named_and_lifted("too_few_groups", "too few groups", "full_device"); }

TEST_F(Verdict, ABusyAluIsNotTheLimitWhenFetchSetsThePace) {
  const std::string launch = "run lessons/05-unrolling/unrolled.cl -DUNROLL=12288 --global 256 --local 256 --set cus=1";
  EXPECT_EQ(json(launch)["bottleneck"], "fetch");
  EXPECT_EQ(json(launch + " --what-if")["what_if"][0]["lift"], "perfect_icache");
}

TEST_F(Verdict, NamesBothOfTwoFullUnits) {
  EXPECT_THAT(json("run large/cipher.toml --global 131072 --set cus=2")["verdict"].get<std::string>(),
              AllOf(StartsWith("Bound by the vector ALU and LDS accesses together."), HasSubstr("Do less arithmetic"),
                    HasSubstr("from LDS in registers")));
  // Both are at about 77%, and --what-if finds that freeing either gains 2%.
  EXPECT_THAT(json("run cipher.toml")["verdict"].get<std::string>(),
              StartsWith("Bound by the vector ALU and LDS accesses together."));
}

TEST_F(Verdict, TellsTheKindsOfBandwidthApart) {
  const std::string sum_of = "uint s = 0; for (uint i = 0; i < 32; ++i) s += in[{}]; out[id] = s;";
  const auto reading = [&](const std::string& index, const std::string& options) {
    return verdict_on(fmt::format(fmt::runtime(sum_of), index), "--local 256 " + options);
  };
  EXPECT_THAT(reading("(id * 16 + i * 17) % 1024", "--global 10240 --set cus=4"), HasSubstr("address units and L1s."));
  // An HD 7970 picks the channel by plain address bits, so a stride of all 12 channels' 256 bytes keeps to one.
  EXPECT_THAT(reading("(id / 64 * 32 + i) * 768 + id % 64", "--global 81920 --device hd7970"),
              HasSubstr("a few memory channels."));
  EXPECT_THAT(verdict_on("atomic_add(out + (id >> 30), in[0] + id);",
                         "--global 163840 --local 256 --build-options '-mllvm -amdgpu-atomic-optimizer-strategy=None'"),
              HasSubstr("for atomics."));
}

TEST_F(Verdict, NamesWhatIsNotInTheKernel) {
  EXPECT_THAT(verdict_on("out[id] = id;", "--global 64"), StartsWith("Bound by launch overhead."));
  EXPECT_THAT(verdict_on("if (id == ~0u) *out = 0;", "--global 1048576 --local 64"),
              StartsWith("Bound by the rate of dispatch."));
  const std::string one_long_group =
      "uint x = id; for (uint i = get_group_id(0) == 150 ? 20000 : 10; i != 0; --i) x = x * x + i; out[id] = x;";
  EXPECT_THAT(verdict_on(one_long_group, "--global 20480 --local 64 --set cus=4"), StartsWith("Bound by uneven work."));
}

// A copy reads each byte once, and the devices' peaks are on their data sheets.
TEST_F(Verdict, UtilisationFollowsFromTheWork) {
  const nlohmann::json run = json("run bottlenecks/bandwidth.toml --set launch_overhead_us=0");
  const nlohmann::json& roofline = run["utilisation"]["roofline"];
  const double bytes = roofline["dram_bytes_per_second"].get<double>() * run["seconds"].get<double>();
  EXPECT_GE(bytes, 4 << 20);
  EXPECT_LE(bytes, 8.01 * (1 << 20));
  EXPECT_EQ(roofline["peak_dram_bytes_per_second"], 1024e9);
  EXPECT_NEAR(2 * roofline["peak_operations_per_second"].get<double>(), 13.3e12, 0.1e12);
  EXPECT_EQ(run["utilisation"]["units"]["lds"], 0);
  EXPECT_LT(run["utilisation"]["hit_rates"]["l2"], 0.01);
}

TEST_F(Verdict, OpensTheTextAndLeadsToTheSpillingLine) {
  EXPECT_THAT(prose("run bottlenecks/spills.toml --global 5120 --set cus=2 --what-if"),
              AllOf(StartsWith("Bound by register spills."), HasSubstr("Cache hits: L1"),
                    ContainsRegex("bottlenecks.cl:[0-9]+ +[0-9.]+% +spill code +for"),
                    ContainsRegex("speed-up +free spills +[0-9.]+ us +[0-9.]+x"),
                    HasSubstr("Nothing would change with no bank conflicts")));
}

TEST_F(Verdict, WhatIfNeedsTimesAndIsTheSameOnAnyThreads) {
  const std::string launch = "run " + kSmallGemm + " --what-if";
  EXPECT_EQ(json(launch + " --jobs 1")["what_if"], json(launch + " --jobs 2")["what_if"]);
  expect_failure(2, launch + " --mode functional", {"--what-if", "functional"});
  EXPECT_TRUE(json("run " + kSmallGemm + " --mode functional")["bottleneck"].is_null());
}

}  // namespace
}  // namespace gcnsim::test
