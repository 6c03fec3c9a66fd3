#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A SIMD has 256 VGPRs, and a group of 1,024 puts four waves on each, so it leaves them 64. These kernels need 100.
class CappedKernel : public ProgramTest {
 protected:
  static std::string body(int sums, const std::string& id, const std::string& result) {
    return fmt::format(R"({{
      float sum[{0}];
      const int me = {1};
      _Pragma("unroll") for (int k = 0; k < {0}; k++) sum[k] = k;
      for (int r = 0; r < rounds; r++) {{
        const float v = in[me + r];
        _Pragma("unroll") for (int k = 0; k < {0}; k++) sum[k] = sum[k] * v + sum[(k + 1) % {0}];
      }}
      float all = 0;
      _Pragma("unroll") for (int k = 0; k < {0}; k++) all += sum[k];
      out[me] = {2};
    }})",
                       sums, id, result);
  }

  // These two return the launch, without its group.
  std::string hip(const std::string& attributes) const {
    write("k.hip", "#include <hip/hip_runtime.h>\n" + attributes +
                       " __global__ void spread(const float* in, float* out, int rounds)" +
                       body(96, "blockIdx.x * blockDim.x + threadIdx.x", "all"));
    return "k.hip --global 2048 --arg rounds=8 --set cus=2";
  }

  std::string opencl(const std::string& attributes, const std::string& result = "all", int sums = 96) const {
    write("k.cl", attributes + " kernel void spread(global const float* in, global float* out, int rounds)" +
                      body(sums, "get_global_id(1) * get_global_size(0) + get_global_id(0)", result));
    return "k.cl --global 2048 --arg rounds=4 --set cus=2";
  }

  static std::string group_of(const nlohmann::json& change) {
    return fmt::format(" --local {},{}", change["local"][0].dump(), change["local"][1].dump());
  }
};

TEST_F(CappedKernel, RunAndSweepNameTheGroupAndMeasureASmallerOne) {
  const std::string launch = hip("") + " --local 1024 --vgprs 64";
  for (const std::string command : {"run ", "sweep "}) {
    const auto says_so = AllOf(HasSubstr("The group of 1,024 work-items caps the kernel at 64 VGPRs"),
                               HasSubstr("times as fast, with the same output"), Not(HasSubstr("more than 64")),
                               Not(HasSubstr("gcnsim sweep")));
    EXPECT_THAT(prose(command + launch + " --html page.html"), says_so);
    EXPECT_THAT(read("page.html"), HasSubstr("times as fast, with the same output"));
    EXPECT_THAT(json(command + launch)["verdict"].get<std::string>(), says_so);
  }

  // Following the advice gives what it promised.
  const nlohmann::json sweep = json("sweep " + launch);
  const nlohmann::json& advice = sweep["advice"];
  EXPECT_EQ(advice["action"], "regroup");
  EXPECT_GT(advice["speed_up"], 2);
  EXPECT_EQ(json("run " + launch)["register_cap"]["raised"]["seconds"], advice["seconds"]);
  const nlohmann::json followed = json("run " + hip(advice["attribute"]) + group_of(advice));
  EXPECT_EQ(followed["seconds"], advice["seconds"]);
  EXPECT_EQ(followed["output_hash"], sweep["points"][0]["output_hash"]);
  EXPECT_FALSE(followed.contains("register_cap"));
}

TEST_F(CappedKernel, ABoundAboveTheGroupIsLoweredAndTheGroupStays) {
  const std::string flat = "__attribute__((amdgpu_flat_work_group_size(1, 1024)))";
  const auto expect_lowered = [&](const std::string& launch, int vgprs) {
    const nlohmann::json cap = json("run " + launch + " --local 256")["register_cap"];
    EXPECT_EQ(cap["source"], "bound");
    EXPECT_EQ(cap["vgprs"], vgprs);
    EXPECT_EQ(cap["raised"]["local"][0], 256);
    EXPECT_GT(cap["raised"]["speed_up"], 1.2);
  };
  expect_lowered(opencl(flat), 64);
  expect_lowered(hip("__launch_bounds__(768)"), 84);
  expect_lowered(hip(""), 64);
  EXPECT_THAT(
      prose("sweep " + hip("") + " --local 256 --vgprs 128"),
      AllOf(HasSubstr("bound of 1,024 work-items in a group caps it at 64"), HasSubstr("__launch_bounds__(256)")));
  EXPECT_EQ(json("sweep " + hip("") + " --local 256 --vgprs 48")["advice"]["action"], "paste");
}

TEST_F(CappedKernel, NoSmallerGroupIsAdvisedWhereTheKernelForbidsOne) {
  const auto expect_kept = [&](const std::string& launch, const std::string& trial) {
    const nlohmann::json sweep = json("sweep " + launch + " --local 1024 --vgprs 64");
    EXPECT_EQ(sweep["register_cap"]["trial"], trial);
    EXPECT_EQ(sweep["register_cap"]["raised"], nullptr);
    EXPECT_EQ(sweep["advice"]["local"][0], 1024);
    EXPECT_THAT(
        prose("run " + launch + " --local 1024"),
        AllOf(HasSubstr("at 64 VGPRs, so it spills"), Not(HasSubstr("In groups of")), Not(HasSubstr("more than"))));
  };
  expect_kept(opencl("__attribute__((reqd_work_group_size(1024, 1, 1)))"), "fixed_group");
  expect_kept(opencl("__attribute__((amdgpu_flat_work_group_size(1024, 1024)))"), "fixed_group");
  expect_kept(opencl("", "get_local_id(0) + all"), "output_changes");
}

TEST_F(CappedKernel, ATileKeepsItsRows) {
  const nlohmann::json raised = json("run " + opencl("") + " --global 64,32 --local 32,32")["register_cap"]["raised"];
  EXPECT_EQ(raised["local"][0], 32);
  EXPECT_LE(raised["local"][1], 16);
}

TEST_F(CappedKernel, ASampledRunComparesWholeOutputs) {
  const std::string large = " --global 131072 --local 1024 --mode sampled";
  const nlohmann::json run = json("run " + opencl("") + large);
  EXPECT_EQ(run["output_complete"], false);
  EXPECT_EQ(run["register_cap"]["trial"], "measured");
  const std::string changes_once = "me == 77777 ? get_local_size(0) : all";
  EXPECT_EQ(json("run " + opencl("", changes_once) + large)["register_cap"]["trial"], "output_changes");
}

TEST_F(CappedKernel, OtherSpillsAreNotBlamedOnTheGroup) {
  EXPECT_THAT(prose("run " + opencl("") + " --local 1024 --vgprs 32"),
              AllOf(HasSubstr("try more than 32 VGPRs"), Not(HasSubstr("caps"))));
  // No wave can name more than 256.
  EXPECT_THAT(prose("run " + opencl("", "all", 300) + " --local 256"),
              AllOf(HasSubstr("Keep fewer values live"), Not(HasSubstr("more than")), Not(HasSubstr("caps"))));
}

}  // namespace
}  // namespace gcnsim::test
