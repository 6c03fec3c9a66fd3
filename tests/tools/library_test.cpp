#include <gmock/gmock.h>

#include <array>

#include "tools/api/gcnsim.h"

namespace gcnsim {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int kItems = 5000;

Request saxpy(std::vector<Assignment> args) {
  return {.compile = {.file = "saxpy.cl", .text = R"(
kernel void saxpy(float alpha, global const float* x, global float* y) {
  y[get_global_id(0)] += alpha * x[get_global_id(0)];
})"},
          .launch = {.global = Dim3{kItems, 1, 1}, .args = std::move(args)},
          .run = {.settings = {"cus=2"}}};
}

TEST(Library, RunWritesResultsBackOnceWhateverIsRunAgain) {
  const std::vector<float> x(kItems, 3);
  for (const Mode mode : {Mode::kTimed, Mode::kSampled, Mode::kFunctional}) {
    std::vector<float> y(kItems, 1);
    Request request = saxpy({argument("alpha", 2), argument("x", x), argument("y", y)});
    request.run.mode = mode;
    request.run.warm = true;
    const Result result = run(request, {.what_if = mode != Mode::kFunctional});
    EXPECT_THAT(y, Each(7));
    EXPECT_EQ(result.counters.at("waves"), 80) << "20 groups of 250";
    EXPECT_EQ(result.bottleneck.has_value(), mode != Mode::kFunctional);
    EXPECT_EQ(result.what_if.contains("endless_bandwidth"), mode != Mode::kFunctional);
  }
}

TEST(Library, SweepLeavesTheArraysAndAgreesWithRun) {
  std::vector<float> y(kItems, 1);
  Request request = saxpy({argument("alpha", 0.5), argument("y", y)});
  const SweepResult swept = sweep(request, {.vgprs = {1, 256}});
  EXPECT_THAT(y, Each(1));
  ASSERT_EQ(swept.points.size(), 3);
  EXPECT_FALSE(swept.points[1].result.has_value());
  EXPECT_NE(swept.points[1].failure, "");
  EXPECT_FALSE(swept.best.budget.is_set());
  EXPECT_EQ(swept.advice.attribute, "");
  request.compile.budget.vgprs = 256;
  EXPECT_EQ(run(request).cycles, swept.points[2].result.value().cycles);
}

TEST(Library, NeverWritesResultsOverTheWrongArray) {
  std::vector<float> y(kItems, 1);
  std::vector<float> replaced(kItems, 5);
  EXPECT_THAT([&] { run(saxpy({argument("alpha", 2), argument("y", y), argument("x", y)})); },
              ThrowsMessage<InputError>(HasSubstr("overlap")));
  Request shared = saxpy({argument("alpha", 2), argument("y", replaced), {"x", "@both"}, {"y", "@both"}});
  shared.launch.buffers = {argument("both", y)};
  run(shared);
  EXPECT_THAT(y, Each(3));
  EXPECT_THAT(replaced, Each(5));
}

TEST(Library, TakesStructsAndDeviceVariables) {
  struct Shift {
    int whole;
    float part;
  };
  std::array shift{Shift{3, 0.5}};
  std::array<Shift, 2> out{};
  std::array<int, 1> visits{10};
  run({.compile = {.file = "k.hip", .text = R"(#include <hip/hip_runtime.h>
struct Shift { int whole; float part; };
__device__ int visits;
extern "C" __global__ void k(Shift by, Shift* out) { out[1] = {by.whole * 2, by.part * 2}; atomicAdd(&visits, 1); })"},
       .launch = {.global = Dim3{4, 1, 1},
                  .args = {argument("by", shift), argument("out", out), argument("visits", visits)}}});
  EXPECT_EQ(out[1].whole, 6);
  EXPECT_EQ(out[1].part, 1);
  EXPECT_EQ(visits[0], 14);
}

TEST(Library, RefusesBadInputAndLeavesTheArraysAfterAFault) {
  std::vector<float> y(kItems - 1, 1);
  const std::vector<double> doubles(kItems);
  EXPECT_THAT([&] { run(saxpy({argument("alpha", 2), argument("x", doubles)})); },
              ThrowsMessage<InputError>(HasSubstr("holds double")));
  EXPECT_THROW(run(saxpy({argument("alpha", 2), argument("y", y)})), Fault);
  EXPECT_THAT(y, Each(1));
  EXPECT_THAT([] { run({.compile = {.file = "k.s", .text = "s_nop 0"}}); },
              ThrowsMessage<InputError>(HasSubstr(".cl, .hip or .ll")));
}

}  // namespace
}  // namespace gcnsim
