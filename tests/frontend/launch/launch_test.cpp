#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

class Launches : public FrontendTest {
 protected:
  static std::string fault_of(const ParsedLaunch& launch) try {
    run(launch);
    return {};
  } catch (const Fault& fault) {
    return fault.what();
  }
};

TEST_F(Launches, KernelsSeeTheirGridInEveryAbi) {
  folder.write("k.cl", R"(kernel void k(global uint* out) {
    if (get_global_id(0) != 9 || get_global_id(1) != 5 || get_global_id(2) != 3) return;
    *out++ = get_work_dim();
    for (int d = 0; d < 3; ++d)
      *out++ = get_global_size(d) * 1000 + get_num_groups(d) * 100 + get_local_size(d) * 10 + get_group_id(d) + get_global_offset(d);
  })");
  for (const char* compiler : {"compiler clang-19", "compiler clang-15"}) {
    for (const char* device : {"device hd7970", "device mi50"})
      EXPECT_THAT(run(spec("k.cl", {compiler, device, "global 10x6x4", "local 5x2x1"})).launch->read<int>("out", 4),
                  ElementsAre(3, 10251, 6322, 4413));
    const Finished ragged = run(spec("k.cl", {compiler, "global 10x6x4", "local 4x4x3"}));
    EXPECT_THAT(ragged.launch->read<int>("out", 4), ElementsAre(3, 10322, 6221, 4211));
    EXPECT_THAT(ragged.result.build.notes, HasNote("partial groups"));
  }
}

TEST_F(Launches, GroupsAreChosenOrRefused) {
  folder.write("k.cl", "kernel void free() {}\n__attribute__((reqd_work_group_size(8, 4, 1))) kernel void fixed() {}");
  EXPECT_EQ(run(spec("k.cl", {"kernel free", "global 1000"})).result.local, (sim::Dim3{250, 1, 1}));
  EXPECT_EQ(run(spec("k.cl", {"kernel free", "global 64,64"})).result.local, (sim::Dim3{16, 16, 1}));
  EXPECT_EQ(run(spec("k.cl", {"kernel fixed", "global 64,64"})).result.local, (sim::Dim3{8, 4, 1}));
  EXPECT_THAT(refusal([&] { run(spec("k.cl", {"kernel fixed", "global 64", "local 32"})); }),
              HasSubstr("requires a group of 8x4x1"));
  EXPECT_THAT(refusal([&] { run(spec("k.cl", {"kernel free", "global 64", "local 64,32"})); }), HasSubstr("1024"));
  EXPECT_THAT(refusal([&] { run(spec("k.cl", {"kernel free"})); }), HasSubstr("--global"));

  compile(opencl_command("clang-19", "gfx900"), "k.cl", "k.hsaco");
  EXPECT_THAT(refusal([&] { run(spec("k.hsaco", {"kernel free", "global 512", "local 512"})); }),
              HasSubstr("at most 256"));
  EXPECT_THAT(refusal([&] { run(spec("k.hsaco", {"kernel free", "global 100", "local 64"})); }),
              HasSubstr("whole groups"));
}

TEST_F(Launches, RelocationsAndAperturesWork) {
  folder.write("k.cl", R"(
    constant int odd[] = {1, 3}, even[] = {2, 4};
    constant int* constant tables[] = {odd, even};
    global int launches = 40;
    __attribute__((noinline)) int load(volatile generic int* p) { return *p; }
    kernel void k(global int* out) {
      local int shared[4];
      int i = get_local_id(0), own = 100 * i;
      shared[i] = 1000 * i;
      out[i] = tables[i & 1][i / 2] + load(&own) + load(&shared[i]);
      atomic_inc(&launches);
    })");
  for (const char* device : {"device r9-290x", "device r9-nano", "device vega64"}) {
    const Finished finished = run(spec("k.cl", {device, "global 4", "build-options -cl-std=CL2.0"}));
    EXPECT_THAT(finished.launch->read<int>("out", 4), ElementsAre(1, 1102, 2203, 3304));
    EXPECT_THAT(finished.launch->read<int>("launches", 1), ElementsAre(44));
  }
}

TEST_F(Launches, RecursionGetsAStack) {
  folder.write("k.hip", R"(
    __attribute__((device, noinline)) int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    __attribute__((global)) void k(int* out, int n) { *out = fibonacci(n); })");
  const Finished finished = run(spec("k.hip", {"global 1", "arg n=12", "build-options -nogpuinc"}));
  EXPECT_TRUE(finished.result.build.kernel.dynamic_stack);
  EXPECT_THAT(finished.launch->read<int>("out", 1), ElementsAre(144));
}

TEST_F(Launches, AWarmRunIsFasterAndComputesTheSame) {
  folder.write("k.cl", "kernel void k(global int* x, global int* y) { x[get_global_id(0)] += ++y[get_global_id(0)]; }");
  const Finished cold = run(spec("k.cl", {"global 4096", "arg x=int[4096]:iota"}));
  const Finished warm = run(spec("k.cl", {"global 4096", "arg x=int[4096]:iota", "warm true"}));
  EXPECT_LT(warm.result.statistics.cycles, cold.result.statistics.cycles);
  EXPECT_EQ(warm.launch->read<int>("x", 4096), cold.launch->read<int>("x", 4096));
  EXPECT_EQ(warm.result.output_hash, cold.result.output_hash);
}

TEST_F(Launches, FaultsNameTheSourceLine) {
  const std::string file =
      folder.write("k.cl", "kernel void k(global int* x) {\n  int i = get_global_id(0);\n  x[i] = i;\n}");
  EXPECT_THAT(fault_of(spec("k.cl", {"global 64", "arg x=int[63]"})),
              AllOf(::testing::StartsWith(file + ":3: "), HasSubstr("argument 'x'")));
  folder.write("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k(int* x) {\n  atomicAdd(x + 9, 1);\n}");
  EXPECT_THAT(fault_of(spec("k.hip", {"global 1", "arg x=int[4]"})), HasSubstr("k.hip:3: "));
  folder.write("k.s", "s_mov_b64 s[0:1], 0\ns_load_dword s2, s[0:1], 0\n");
  EXPECT_THAT(fault_of(spec("k.s", {"global 1"})), HasSubstr("k.s:2: "));
}

}  // namespace
}  // namespace gcnsim::frontend
