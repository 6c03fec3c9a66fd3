#include <future>

#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

// One executable, built under several budgets.
struct Builder {
  Request request;
  const isa::Target& target;
  Executable executable{request.compile, target};

  Build build(const Budget& budget = {}) const {
    Request budgeted = request;
    budgeted.compile.budget = budget;
    return launch_build(executable, budgeted);
  }
};

// Keeps 72 values live, so it spills under any budget below 84.
constexpr const char* kHungryBody = R"(
  float kept[72];
  for (int i = 0; i < 72; ++i) kept[i] = in[id + 64 * i];
  for (int step = 0; step < steps; ++step)
    _Pragma("unroll") for (int i = 0; i < 72; ++i) kept[i] = kept[i] * 0.5f + kept[(i + 1) % 72];
  float sum = 0;
  _Pragma("unroll") for (int i = 0; i < 72; ++i) sum += kept[i];
  out[id] = sum;
})";

std::string hungry_opencl(const std::string& attribute = "") {
  return attribute +
         " kernel void hungry(global float* out, global const float* in, int steps) { int id = get_global_id(0);" +
         kHungryBody;
}

std::string hungry_hip(const std::string& attribute = "") {
  return "#include <hip/hip_runtime.h>\n" + attribute +
         " __global__ void hungry(float* out, const float* in, int steps) { int id = threadIdx.x;" + kHungryBody;
}

std::string library_opencl(const std::string& attribute = "") {
  return attribute + R"( kernel void waves(global float4* x, local float* shared, float power) {
    shared[get_local_id(0)] = exp(x[get_global_id(0)].x);
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = sin(x[get_global_id(0)]) / shared[get_local_id(0) ^ 1] + power;
  })";
}

Words listing(const CodeObject& object) {
  const sim::WaveSettings& settings = object.kernel("").settings;
  Words lines{std::to_string(settings.rsrc1), std::to_string(settings.rsrc2),
              std::to_string(object.kernel("").scratch_bytes)};
  for (const isa::Instruction& instruction : object.program()->instructions())
    lines.push_back(object.program()->text(instruction));
  return lines;
}

using Budgets = FrontendTest;

TEST_F(Budgets, PastedAdviceGivesTheSameOpenClBinary) {
  struct Case {
    std::string (*source)(const std::string&);
    std::string compiler, target, local;
    Budget budget;
  };
  for (const Case& next : std::vector<Case>{{hungry_opencl, "clang-19", "gfx600", "64", {24}},
                                            {hungry_opencl, "clang-19", "gfx803", "256", {56}},
                                            {hungry_opencl, "clang-19", "gfx906", "512", {128}},
                                            {hungry_opencl, "clang-19", "gfx900", "64", {64, 32}},
                                            {hungry_opencl, "clang-15", "gfx906", "64", {48}},
                                            {library_opencl, "clang-19", "gfx701", "64", {32}},
                                            {library_opencl, "clang-19", "gfx906", "1024", {}},
                                            {library_opencl, "clang-19", "gfx803", "64", {std::nullopt, 40}},
                                            {library_opencl, "clang-15", "gfx803", "64", {84}}}) {
    folder.write("k.cl", next.source(""));
    const Build advised =
        build(spec("k.cl", {"compiler " + next.compiler, "device " + next.target, "local " + next.local}), next.budget);
    SCOPED_TRACE(next.compiler + " " + next.target + " " + advised.attribute);
    EXPECT_TRUE(advised.meets_budget());
    folder.write("pasted.cl", next.source(advised.attribute));
    compile(opencl_command(next.compiler, next.target), "pasted.cl", "pasted.hsaco");
    EXPECT_EQ(listing(*advised.object), listing(CodeObject(folder.read("pasted.hsaco"))));
  }
}

TEST_F(Budgets, PastedAdviceGivesTheSameHipBinary) {
  folder.write("k.hip", hungry_hip());
  const Builder builder{spec("k.hip", {"local 128"}), *isa::find_target("gfx906")};
  EXPECT_GT(builder.build().kernel.scratch_bytes, 0) << "HIP's default bound of 1,024 items means 64 VGPRs";
  EXPECT_EQ(builder.build({40}).attribute, "__attribute__((amdgpu_waves_per_eu(6,6)))");
  const Build advised = builder.build({128});
  EXPECT_EQ(advised.attribute, "__launch_bounds__(128) __attribute__((amdgpu_waves_per_eu(2,2)))");
  EXPECT_EQ(advised.kernel.scratch_bytes, 0);

  folder.write("pasted.hip", hungry_hip(advised.attribute));
  compile(hip_command("clang-19", "gfx906", {"--cuda-device-only", "--no-gpu-bundle-output"}), "pasted.hip",
          "pasted.hsaco");
  EXPECT_EQ(listing(*advised.object), listing(CodeObject(folder.read("pasted.hsaco"))));
}

TEST_F(Budgets, SpillsChangeNeitherResultsNorTheirHash) {
  folder.write("k.cl", hungry_opencl());
  const Finished roomy = run(spec("k.cl", {"global 128", "arg steps=3"}));
  const Finished tight = run(spec("k.cl", {"global 128", "arg steps=3"}), {24});
  EXPECT_EQ(roomy.result.build.kernel.scratch_bytes, 0);
  EXPECT_GT(tight.result.build.kernel.scratch_bytes, 0);
  EXPECT_EQ(tight.result.build.kernel.vgprs, 24);
  EXPECT_EQ(roomy.launch->read<float>("out", 128), tight.launch->read<float>("out", 128));
  EXPECT_EQ(roomy.result.output_hash, tight.result.output_hash);
  EXPECT_NE(roomy.result.output_hash, run(spec("k.cl", {"global 128", "arg steps=4"})).result.output_hash);
}

TEST_F(Budgets, OverrideTheSourceForTheChosenKernelOnly) {
  const std::string own = "__attribute__((amdgpu_waves_per_eu(8,8), amdgpu_num_vgpr(30)))";
  folder.write("k.cl", hungry_opencl(own) + "\n#define hungry other\n" + hungry_opencl(own));
  const Build built = build(spec("k.cl", {"kernel hungry"}), {128});
  EXPECT_GT(built.kernel.vgprs, 72);
  EXPECT_EQ(built.object->kernel("other").vgprs, 30);
  EXPECT_THAT(built.notes, HasNote("budget of its own"));
}

TEST_F(Budgets, ALargeGroupRaisesTheBoundAndStopsTheBudget) {
  folder.write("k.cl", hungry_opencl());
  const Builder builder{spec("k.cl", {"local 1024"}), *isa::find_target("gfx803")};
  const Build built = builder.build({128});
  EXPECT_EQ(built.kernel.max_group_items, 1024);
  EXPECT_EQ(built.kernel.vgprs, 64);
  EXPECT_THAT(built.notes, AllOf(HasNote("raised to 1024"), HasNote("only at 64 VGPRs")));
  EXPECT_EQ(built.identity(), builder.build({64}).identity());
  EXPECT_NE(built.identity(), builder.build({48}).identity());
}

TEST_F(Budgets, PaddingIsAllocatedOnEveryRegisterFile) {
  folder.write("k.cl", "kernel void k(global int* x) { x[get_global_id(0)] = 1; }");
  const Build padded = build(spec("k.cl"), {64});
  EXPECT_LT(padded.kernel.vgprs, 8);
  EXPECT_NE(padded.identity(), build(spec("k.cl")).identity());
  const sim::Demand usual = launch_demand(spec("k.cl"), padded.kernel);
  EXPECT_EQ(usual.vgprs, 52);
  for (const std::string file : {"simd.vgprs=128", "simd.vgprs=512", "simd.sgprs=816", "simd.sgprs=400"}) {
    const sim::Demand asked = run(spec("k.cl", {"global 64", "set " + file}), {64}).result.demand;
    EXPECT_EQ(std::pair(asked.vgprs, asked.sgprs), std::pair(usual.vgprs, usual.sgprs)) << file;
  }
  EXPECT_EQ(launch_demand(spec("k.cl", {"reserve-vgprs 100"}).single(), padded.kernel).vgprs, 100);
  EXPECT_THROW(launch_demand(spec("k.cl", {"reserve-vgprs 1"}).single(), padded.kernel), BudgetError);
}

TEST_F(Budgets, FailApartFromCompileErrors) {
  folder.write("k.cl", "kernel void k(global double16* x) { x[get_global_id(0)] /= x[0]; }");
  EXPECT_THROW(build(spec("k.cl"), {4}), BudgetError);
  EXPECT_THAT(refusal([&] { build(spec("k.cl"), {300}); }), HasSubstr("from 1 to 256"));

  folder.write("k.cl", "void absent(void);\nkernel void k() { absent(); }");
  EXPECT_THAT(refusal([&] { build(spec("k.cl"), {64}); }), AllOf(HasSubstr("clang-19 failed"), HasSubstr("absent")));
}

TEST_F(Budgets, OnlyFunctionsThatMustStayCallsExceedThem) {
  folder.write("k.cl", R"(MARK float16 raise(float16 x, float16 y) { return pow(x, y); }
    kernel void k(global float16* x) { x[get_global_id(0)] = raise(x[get_global_id(0)], x[0]); })");
  EXPECT_TRUE(build(spec("k.cl", {"device gfx803", "define MARK="}), {24}).meets_budget());
  const Build calling = build(spec("k.cl", {"device gfx803", "define MARK=__attribute__((noinline))"}), {24});
  EXPECT_FALSE(calling.meets_budget());
  EXPECT_THAT(calling.notes, Contains(::testing::Field(&Note::text, HasSubstr("noinline"))));
}

TEST_F(Budgets, ThreadsShareABuilder) {
  folder.write("k.cl", hungry_opencl());
  const Builder builder{spec("k.cl"), *isa::find_target("gfx900")};
  std::vector<std::future<Build>> builds;
  for (const int vgprs : {32, 32, 40, 40})
    builds.push_back(std::async(std::launch::async, [&, vgprs] { return builder.build({vgprs}); }));
  EXPECT_THAT(tabulate(4, [&](int i) { return builds[i].get().kernel.vgprs; }), ElementsAre(32, 32, 40, 40));
}

TEST_F(Budgets, ApplyToIrAndBitcode) {
  folder.write("k.cl", hungry_opencl());
  const Words options{"global 64", "arg 2=2"};
  const std::string expected = run(spec("k.cl", options)).result.output_hash;
  compile(opencl_command("clang-19", "gfx803", {"-S", "-emit-llvm"}), "k.cl", "k.ll");
  compile(opencl_command("clang-15", "gfx701", {"-c", "-emit-llvm", "-nogpulib"}), "k.cl", "k.bc");

  const RunResult text = run(spec("k.ll", options), {32}).result;
  EXPECT_EQ(text.device.target->name, "gfx803");
  EXPECT_EQ(text.build.kernel.vgprs, 32);
  EXPECT_EQ(text.build.attribute, R"("amdgpu-waves-per-eu"="8,8")");
  EXPECT_EQ(text.output_hash, expected);

  const RunResult retargeted = run(spec("k.bc", {"global 64", "arg 2=2", "device vega64"}), {48}).result;
  EXPECT_EQ(retargeted.build.kernel.vgprs, 48);
  EXPECT_EQ(retargeted.output_hash, expected);
  EXPECT_THAT(retargeted.build.notes, HasNote("made for gfx701"));
}

}  // namespace
}  // namespace gcnsim::frontend
