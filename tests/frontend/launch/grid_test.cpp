#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

class Grids : public FrontendTest {
 protected:
  Grids() {
    folder.write("inc.hip", R"(#include <hip/hip_runtime.h>
extern "C" __global__ void inc(int* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += 1;
}
__global__ void plane(int* y, int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) y[row * width + column] += gridDim.x * 10 + gridDim.y;
})");
    folder.write("k.cl", R"(kernel void line(global float* y) { y[get_global_id(0)] += 1; }
kernel void plane(global float* y) { y[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1; })");
  }

  std::string refusal_of(const std::string& file, const Words& options) const {
    return refusal([&] { run(spec(file, options)); });
  }
};

TEST_F(Grids, HipLaunchesWholeBlocks) {
  const Words device_only{"--cuda-device-only", "--no-gpu-bundle-output"};
  compile(hip_command("clang-19", "gfx906", device_only), "inc.hip", "v5.co");
  compile(hip_command("clang-19", "gfx906", {device_only[0], device_only[1], "-mcode-object-version=4"}), "inc.hip",
          "v4.co");
  compile(hip_command("clang-19", "gfx906", {device_only[0], "-S", "-emit-llvm"}), "inc.hip", "inc.ll");
  for (const char* file : {"inc.hip", "v5.co", "v4.co", "inc.ll"}) {
    const Finished line =
        run(spec(file, {"kernel inc", "global 1000", "local 256", "arg 0=int[1000]", "arg 1=int:1000"}));
    EXPECT_THAT(line.launch->read<int>("0", 1000), Each(1)) << file;
    EXPECT_THAT(line.result.global, ElementsAre(1024, 1, 1));
    EXPECT_THAT(line.result.notes(), HasNote("rounded up to 1024"));
  }
  const Finished plane = run(spec(
      "inc.hip", {"kernel plane", "global 40,20", "local 16,16", "arg y=int[800]", "arg width=40", "arg height=20"}));
  EXPECT_THAT(plane.launch->read<int>("y", 800), Each(32));
}

TEST_F(Grids, AnIndexMayTakeTheOffsetBackOnEveryGeneration) {
  folder.write("back.cl", "kernel void k(global int* out) { size_t i = get_global_id(0); out[i - 1] = i; }");
  for (const char* device : {"device hd7970", "device r9-290x", "device mi50"})
    EXPECT_EQ(run(spec("back.cl", {device, "global 64", "offset 1", "arg out=int[64]"})).launch->read<int>("out", 64),
              tabulate(64, [](int i) { return i + 1; }));
}

TEST_F(Grids, OnlyOpenClHasAnOffset) {
  EXPECT_THAT(refusal_of("inc.hip", {"kernel inc", "global 64", "offset 64", "arg n=128"}),
              HasSubstr("Leave out --offset"));
}

TEST_F(Grids, CommasThatMayGroupThousandsAreRefused) {
  EXPECT_THAT(refusal_of("k.cl", {"kernel line", "global 65,536"}),
              AllOf(HasSubstr("--global 65536"), HasSubstr("65x536")));
  EXPECT_THAT(refusal_of("k.cl", {"kernel plane", "global 4,194,304"}), HasSubstr("--global 4194304"));
  EXPECT_THAT(refusal_of("inc.hip", {"kernel inc", "global 262,144", "local 256", "arg n=9"}), HasSubstr("ambiguous"));
  folder.write("k.toml", "file = 'k.cl'\nkernel = 'line'\nglobal = [65,536]");
  EXPECT_THAT(refusal_of("k.toml", {}), HasSubstr("ambiguous"));
  EXPECT_THAT(refusal_of("k.cl", {"kernel line", "global 64", "arg y=float[1,024]"}), HasSubstr("group thousands"));
  EXPECT_THAT(refusal_of("k.cl", {"kernel line", "global 64", "arg y=float[64]:1,000"}), HasSubstr("group thousands"));

  for (const Words& clear : {Words{"kernel plane", "global 16,128"},
                             {"kernel line", "global 16x128"},
                             {"kernel line", "global 16,128", "dimensions 2"},
                             {"kernel line", "global 16,128", "local 16,16"}})
    EXPECT_THAT(run(spec("k.cl", clear)).result.global, ElementsAre(16, 128, 1));
}

TEST_F(Grids, NoGroupIsChosenThatWastesItsWaves) {
  for (const char* grid : {"global 100003", "global 200006", "global 257"})
    EXPECT_THAT(refusal_of("k.cl", {"kernel line", grid}), HasSubstr("--local 256")) << grid;
  EXPECT_THAT(refusal_of("k.cl", {"kernel plane", "global 1009,1000"}), HasSubstr("--local 16x16"));

  const auto chosen = [&](const char* kernel, const char* grid) {
    return run(spec("k.cl", {kernel, grid})).result.local;
  };
  EXPECT_THAT(chosen("kernel line", "global 1000"), ElementsAre(250, 1, 1));
  EXPECT_THAT(chosen("kernel line", "global 67"), ElementsAre(67, 1, 1));
  EXPECT_THAT(chosen("kernel plane", "global 17,100"), ElementsAre(17, 10, 1));
  const Finished given = run(spec("k.cl", {"kernel line", "global 1009", "local 256", "arg y=float[1009]"}));
  EXPECT_THAT(given.launch->read<float>("y", 1009), Each(1));
}

}  // namespace
}  // namespace gcnsim::frontend
