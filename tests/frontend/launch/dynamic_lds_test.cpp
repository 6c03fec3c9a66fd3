#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

using ::testing::ThrowsMessage;

class DynamicLds : public FrontendTest {
 protected:
  DynamicLds() {
    folder.write("k.hip", R"(#include <hip/hip_runtime.h>
extern __shared__ float tile[];
__device__ float reversed(float value) {
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[255 - threadIdx.x];
}
__global__ void alone(float* y) { y[threadIdx.x] = reversed(y[threadIdx.x]); }
__global__ void biased(float* y) {
  __shared__ float bias;
  if (threadIdx.x == 0) bias = y[1];
  const float value = reversed(y[threadIdx.x]);
  y[threadIdx.x] = value + bias;
}
__global__ void fixed(float* y, int stores, int loads) {
  __shared__ float own[256];
  own[threadIdx.x + stores] = y[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = own[threadIdx.x + loads];
})");
  }

  ParsedLaunch launch(const std::string& file, Words options) const {
    options.insert(options.end(), {"global 256", "local 256", "arg 0=float[256]:iota"});
    return spec(file, options);
  }
};

TEST_F(DynamicLds, NeedsItsSize) {
  for (const char* kernel : {"kernel alone", "kernel biased"})
    EXPECT_THAT(refusal([&] { run(launch("k.hip", {kernel})); }), HasSubstr("Add --dynamic-lds BYTES")) << kernel;
  const Finished sized = run(launch("k.hip", {"kernel biased", "dynamic-lds 1024"}));
  EXPECT_EQ(sized.launch->read<float>("y", 256), tabulate(256, [](int i) { return 256.0F - i; }));
  EXPECT_THAT(sized.result.notes(), IsEmpty());
  EXPECT_THAT(run(launch("k.hip", {"kernel fixed", "arg stores=0", "arg loads=0"})).result.notes(), IsEmpty());
}

TEST_F(DynamicLds, AStoreThatWouldBeLostIsAFault) {
  compile(hip_command("clang-19", "gfx803", {"--cuda-device-only"}), "k.hip", "k.hipfb");
  for (const char* mode : {"mode timed", "mode functional"}) {
    for (const auto& [file, options] : {std::pair{"k.hip", Words{mode, "kernel biased", "dynamic-lds 512"}},
                                        {"k.hip", {mode, "kernel fixed", "arg stores=1", "arg loads=0"}},
                                        {"k.hipfb", {mode, "kernel biased", "dynamic-lds 0"}}}) {
      const ParsedLaunch overrun = launch(file, options);
      EXPECT_THAT([&] { run(overrun); }, ThrowsMessage<Fault>(HasSubstr("of LDS is outside the")));
    }
  }
}

TEST_F(DynamicLds, AnOverrunThatACardForgivesIsNoted) {
  const Finished loads = run(launch("k.hip", {"kernel fixed", "arg stores=0", "arg loads=1"}));
  EXPECT_EQ(loads.launch->read<float>("y", 256),
            tabulate(256, [](int i) { return static_cast<float>((i + 1) % 256); }));
  EXPECT_THAT(loads.result.notes(), HasNote("outside the 1024 bytes that the group has"));
  const Finished padded = run(launch("k.hip", {"kernel alone", "dynamic-lds 1000"}));
  EXPECT_EQ(padded.launch->read<float>("y", 256), tabulate(256, [](int i) { return 255.0F - i; }));
  EXPECT_THAT(padded.result.notes(), HasNote("rounded up"));
}

TEST_F(DynamicLds, AssemblyLosesStoresOnlyPastASizeThatItWasGiven) {
  folder.write("far.s", "v_mov_b32 v1, 20000\nds_write_b32 v1, v0\ns_waitcnt lgkmcnt(0)");
  EXPECT_THROW(run(spec("far.s", {"global 64"})), Fault);
  EXPECT_THAT(run(spec("far.s", {"global 64", "dynamic-lds 512"})).result.notes(), HasNote("stores are dropped"));
}

}  // namespace
}  // namespace gcnsim::frontend
