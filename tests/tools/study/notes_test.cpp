#include <nlohmann/json.hpp>

#include "tests/tools/study/study_test.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Notes : public StudyTest {
 protected:
  static inline const std::string kMadeUp = "No data was given for y";

  Notes() {
    write("inc.hip", R"(#include <hip/hip_runtime.h>
__global__ void inc(int* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += 1;
})");
    write("inc.toml", "file = 'inc.hip'\nglobal = [1000]\nlocal = [256]\nargs = { n = 1000 }\nvgprs = [64]");
  }

  static std::vector<std::string> kinds(const nlohmann::json& notes) {
    std::vector<std::string> found;
    for (const nlohmann::json& note : notes) found.push_back(note.at("kind"));
    return found;
  }
};

TEST_F(Notes, ReachEveryOutputOfARunAndASweep) {
  for (const std::string command : {"run", "sweep"}) {
    const Outcome outcome = gcnsim(command + " inc.toml --json --hdf5 out.h5 --html out.html");
    EXPECT_THAT(outcome.err, HasSubstr("gcnsim: note: " + kMadeUp));
    EXPECT_THAT(kinds(nlohmann::json::parse(outcome.out).at("notes")), ElementsAre("grid", "made_up_data"));
    EXPECT_THAT(kinds(nlohmann::json::parse(column("notes").back())), ElementsAre("grid", "made_up_data"));
    EXPECT_THAT(read("out.html"), HasSubstr(kMadeUp));
  }
  write("warns.cl", "#warning careful\nkernel void k() {}");
  for (const std::string command : {"occupancy", "disasm"})
    EXPECT_THAT(kinds(json(command + " warns.cl --json").at("notes")), ElementsAre("compiler_warning"));
}

TEST_F(Notes, AStudyTreatsItsLaunchesAsRunDoes) {
  write("tile.hip", R"(#include <hip/hip_runtime.h>
__global__ void k(float* y) { extern __shared__ float t[]; t[threadIdx.x] = 1; __syncthreads(); *y = t[9]; })");
  write("gather.cl", "kernel void k(global int* index, global float* y) { y[index[get_global_id(0)]] = 1; }");
  write("study.toml", R"([[launch]]
file = "inc.hip"
global = [1000]
local = [256]
args = { n = 1000 }
[[launch]]
file = "tile.hip"
global = [256]
[[launch]]
file = "gather.cl"
global = [256]
args = { index = "long[256]:iota" }
)");
  const Outcome shard = gcnsim(kStudy + " --shard 1/1 --json");
  const Outcome merged = gcnsim("merge study.toml --out out.h5 --json");
  for (const Outcome& outcome : {shard, merged}) {
    EXPECT_THAT(outcome.err, HasSubstr("gcnsim: note: inc: " + kMadeUp));
    EXPECT_THAT(kinds(nlohmann::json::parse(outcome.out).at("notes")), ElementsAre("grid", "made_up_data"));
  }
  EXPECT_THAT(column("status"), ElementsAre("ok", HasSubstr("--dynamic-lds"), HasSubstr("holds long")));
  EXPECT_THAT(prose("report out.h5 --html out.html"), HasSubstr("inc: " + kMadeUp));
  EXPECT_THAT(read("out.html"), HasSubstr(kMadeUp));
  EXPECT_THAT(kinds(json("report out.h5 out.h5 --json").at("notes")), ElementsAre("grid", "made_up_data"));
  EXPECT_THAT(column("global").front(), "1024,1,1");
}

TEST_F(Notes, DoNotExcuseABudgetThatWasNotMet) {
  write("k.cl", R"(__attribute__((noinline)) float16 power(float16 x, float16 y) { return pow(x, y); }
kernel void k(global float16* x) { x[get_global_id(0)] = power(x[get_global_id(0)], x[0]); })");
  expect_failure(2, "run k.cl --global 64 --vgprs 24", {"noinline", "Allow as many, with --vgprs"});
}

}  // namespace
}  // namespace gcnsim::test
