#include <nlohmann/json.hpp>

#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::HasSubstr;

class SampledCommands : public ProgramTest {
 protected:
  // Each step is about three instructions.
  static inline const std::string kChain =
      "chain.cl --global 1048576 --local 256 --arg 'out=float[1048576]:0' --arg steps=";

  SampledCommands() {
    write("chain.cl", R"(
        kernel void chain(global float* out, uint steps) {
          float x = get_global_id(0);
          for (uint i = 0; i < steps; ++i) x = mad(x, 0.5f, (float)i);
          out[get_global_id(0)] = x;
        })");
  }
};

TEST_F(SampledCommands, AutoSamplesOnlyLongLaunchesAndSaysSo) {
  const nlohmann::json brief = json("run " + kChain + "1");
  EXPECT_EQ(brief["mode"], "timed");
  EXPECT_EQ(brief["sampling"], nullptr);
  EXPECT_EQ(brief["output_complete"], true);

  const nlohmann::json sweep = json("sweep --vgprs 64 " + kChain + "800");
  for (const nlohmann::json& point : sweep["points"]) {
    EXPECT_EQ(point["mode"], "sampled");
    EXPECT_EQ(point["output_complete"], false);
    EXPECT_LT(point["sampling"]["timed_share"], 0.5);
    EXPECT_GT(point["sampling"]["estimated_error"], 0);
  }
  EXPECT_THAT(
      prose("sweep --vgprs 64 " + kChain + "800"),
      testing::AllOf(HasSubstr("The times are sampled"), HasSubstr("in the 2 of 4,096 groups that were compared")));
}

TEST_F(SampledCommands, DumpRunsEveryGroup) {
  const nlohmann::json whole = json("run --mode functional --dump out=whole.npy " + kChain + "200");
  const nlohmann::json sampled = json("run --mode sampled --dump out=run.npy " + kChain + "200");
  EXPECT_LT(sampled["sampling"]["timed_share"], 1);
  EXPECT_EQ(sampled["output_complete"], true);
  EXPECT_EQ(sampled["output_hash"], whole["output_hash"]);
  EXPECT_EQ(json("sweep --vgprs 64 --mode sampled --dump out=sweep.npy " + kChain + "200")["same_output"], true);
  EXPECT_TRUE(read("run.npy") == read("whole.npy"));
  EXPECT_TRUE(read("sweep.npy") == read("whole.npy"));
}

TEST_F(SampledCommands, WorkQueueIsRunInFullWithTheReason) {
  write("queue.cl", "kernel void queue(global uint* next, global uint* out) { out[atomic_inc(next)] = 1; }");
  const std::string launch = "run queue.cl --global 4096 --arg 'next=uint[1]:0' --mode sampled";
  EXPECT_EQ(json(launch)["mode"], "timed");
  EXPECT_THAT(prose(launch), testing::AllOf(HasSubstr("not sampled"), HasSubstr("global_atomic_add")));
}

}  // namespace
}  // namespace gcnsim::test
