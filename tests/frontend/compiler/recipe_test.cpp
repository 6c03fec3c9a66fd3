#include "tests/frontend/compiler/recipe_test.h"

#include "frontend/compiler/option_words.h"
#include "frontend/options/launch_file.h"

namespace gcnsim::frontend {
namespace {

// Section 6.10 of OpenCL 1.2 lists them.
TEST_F(Recipe, DefinesTheMacrosOfTheSpecification) {
  const std::string source = R"(
    #if defined __IMAGE_SUPPORT__ || defined cl_khr_3d_image_writes || defined cl_khr_fp16 != defined __gfx803__
    #error the device lacks it
    #endif
    #ifndef __FAST_RELAXED_MATH__
    #define __FAST_RELAXED_MATH__ 0
    #endif
    __kernel_exec(1, int) void k(global int8* o) {
      *o = (int8)(__OPENCL_VERSION__, __OPENCL_C_VERSION__, CL_VERSION_1_0, CL_VERSION_1_1, CL_VERSION_1_2,
                  __ENDIAN_LITTLE__, __FAST_RELAXED_MATH__, __LINE__);
    })";
  const auto macros = [&](const char* device, const char* options) {
    return run_both_ways(source, {"global 1", device}, options).launch->read<int>("o", 8);
  };
  EXPECT_THAT(macros("device rx580", ""), ElementsAre(120, 120, 100, 110, 120, 1, 0, 10));
  EXPECT_THAT(macros("device hd7970", "-cl-std=CL1.1 -cl-fast-relaxed-math"),
              ElementsAre(120, 110, 100, 110, 120, 1, 1, 10));
}

TEST_F(Recipe, TheDeviceIsNeverOlderThanTheLanguage) {
  folder.write("k.cl", R"(
    #if defined __IMAGE_SUPPORT__ || defined cl_khr_mipmap_image
    #error the device lacks it
    #endif
    kernel void k(global int* o) { o[0] = __OPENCL_VERSION__; o[1] = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE >= 65536; })");
  for (const auto& [standard, version] : {std::pair("CL2.0", 200), {"CL3.0", 300}, {"CLC++", 200}}) {
    const Finished finished = run(spec("k.cl", {"global 1", std::string("build-options -cl-std=") + standard}));
    EXPECT_THAT(finished.launch->read<int>("o", 2), ElementsAre(version, 1));
  }
}

// The values are those that PoCL 3.1 gives.
TEST_F(Recipe, QuotesAreReadAsByADriver) {
  folder.write("it's/a.h", "#define G 8");
  folder.write("bob's/b.h", "#define H 9");
  const std::string quoted_folder = '"' + folder.path() + '"';
  const Finished finished = run_both_ways(
      "#include <a.h>\n#include <b.h>\n"
      "kernel void k(global int8* o) { int a = 5; *o = (int8)(A, B, C, D, E, F, G, H); }",
      {"global 1"},
      R"(-DA='a' -DB="'a'" -DC=\(1\) -DD='\n' -D E="1 + 2" -DF="a" -I)" + quoted_folder + "/it's" + " -I " +
          quoted_folder + "/bob's");
  EXPECT_THAT(finished.launch->read<int>("o", 8), ElementsAre(97, 97, 1, 10, 3, 5, 8, 9));
}

TEST(BuildOptions, WhatADriverWouldRefuseIsReadAsByAShell) {
  const std::vector<std::pair<std::string, Words>> cases{
      {R"('-DA=b c' -D 'B=2' -DC='1 + 2' -I'my dir' -Imy\ dir)",
       {"-DA=b c", "-D", "B=2", "-DC=1 + 2", "-Imy dir", "-Imy dir"}},
      {R"(-DA=' ' -DB='"' -DC='\'' -DD=f('a',' '))", {"-DA=' '", "-DB='\"'", R"(-DC='\'')", "-DD=f('a',' ')"}},
      {R"(-DA=\"a\tb\" -DB="\"a b\n\"" -DC=\'c\')", {R"(-DA="a\tb")", R"(-DB="a b\n")", "-DC='c'"}},
      {" \t-DA=\r\n\"\" -w ", {"-DA=", "-w"}}};
  for (const auto& [text, words] : cases) {
    EXPECT_EQ(split_build_options(text), words);
    Request captured{{.file = "k.cl"}};
    captured.compile.build_options = words;
    EXPECT_EQ(parse_launch_file(launch_file_text(captured), "k.toml").compile.build_options, words);
  }
  EXPECT_THAT(refusal([] { split_build_options("-DA=\"b"); }), HasSubstr("never closed"));
}

TEST_F(Recipe, InlinesAlikeForEveryCaller) {
  const Finished finished =
      run_both_ways("kernel void k(global float16* x) { x[0] = pow(x[1], x[2]) + pow(x[3], x[4]); }",
                    {"global 1", "arg x=float[80]:2"});
  EXPECT_EQ(finished.result.build.object->functions().size(), 1);
  EXPECT_THAT(finished.launch->read<float>("x", 16), Each(8));
  EXPECT_THAT(finished.result.build.notes, Contains(::testing::Field(&Note::text, HasSubstr("early-inline-all=true"))));
  const char* undoing = "build-options -mllvm -amdgpu-function-calls=true -mllvm -amdgpu-early-inline-all=false";
  EXPECT_GT(build(spec("k.cl", {undoing})).object->functions().size(), 1);
}

constexpr const char* kCallsWithAddresses = R"(
#include <hip/hip_runtime.h>
__device__ __attribute__((noinline)) void bump(int* cell) { *cell += 1; }
__device__ __attribute__((noinline)) int next(int x) { bump(&x); return x; }
__device__ __attribute__((noinline)) int next_in_lds(int x) {
  __shared__ int cells[64];
  cells[threadIdx.x] = x;
  bump(&cells[threadIdx.x]);
  return cells[threadIdx.x];
}
__global__ void step(int* v) { v[threadIdx.x] = next(v[threadIdx.x]); }
__global__ void step_in_lds(int* v) { v[threadIdx.x] = next_in_lds(v[threadIdx.x]); }
__global__ void no_call(int* v) { v[threadIdx.x] += 1; }
)";

class Calls : public Recipe {
 protected:
  Calls() { folder.write("k.hip", kCallsWithAddresses); }

  void expect_steps(const std::string& file, Words options) const {
    options.insert(options.end(), {"global 64", "arg 0=int[64]:iota"});
    EXPECT_EQ(run(spec(file, options)).launch->read<int>("0", 64), tabulate(64, [](int i) { return i + 1; }));
  }
};

TEST_F(Calls, AFunctionMayTakeTheAddressOfScratchAndLds) {
  for (const char* device : {"device r9-290x", "device rx580"})
    for (const char* kernel : {"kernel step", "kernel step_in_lds"}) expect_steps("k.hip", {device, kernel});
}

TEST_F(Calls, AMiscompiledBinaryIsRefusedWithTheCure) {
  compile(hip_command("clang-19", "gfx803", {"--cuda-device-only"}), "k.hip", "v5.co");
  for (const char* kernel : {"kernel step", "kernel step_in_lds"})
    EXPECT_THAT(refusal([&] { build(spec("v5.co", {kernel})); }), HasSubstr("-mcode-object-version=4"));
  expect_steps("v5.co", {"kernel no_call"});
}

TEST_F(Calls, ALinkedProgramKeepsItsAperturesUnoptimised) {
  const ProgramCompiler compiler(*isa::find_target("gfx803"));
  const std::vector objects{
      compiler.compile("float f(float x) { float whole; fract(x, &whole); return whole; }", "-cl-opt-disable").binary,
      compiler.compile("float f(float); kernel void k(global float* x) { x[0] = f(x[0]); }", "-cl-opt-disable").binary};
  const PortableSource source = compiler.link(objects, "").executable->source();
  folder.write("k.ll", source.text);
  ParsedLaunch launch = spec("k.ll", {"global 1", "arg x=float[1]:2.5"});
  launch.compile.build_options = source.options;
  EXPECT_THAT(run(launch).launch->read<float>("x", 1), ElementsAre(2));
}

class EachCompiler : public Calls, public ::testing::WithParamInterface<const char*> {
 protected:
  std::string compiler = std::string("compiler ") + GetParam();
};

TEST_P(EachCompiler, BuildsOpenClThatPrints) {
  const Finished finished = run_both_ways(R"(kernel void k(global int* o) {
      printf("hi %d %s %s %.12f %f\n", o[0], "four", "abc", 0.1, o[0] / 2.0f);
      printf("four");
      o[0] = amd_bfe(o[0], 1u, 3u);
    })",
                                          {compiler, "global 1", "arg o=int[1]:7"});
  EXPECT_EQ(finished.result.printed_text, "hi 7 four abc 0.100000000000 3.500000\nfour");
  EXPECT_THAT(finished.launch->read<int>("o", 1), ElementsAre(3));

  folder.write("k.cl", R"(kernel void k(int n) { printf(n ? "one" : "other"); })");
  EXPECT_THAT(refusal([&] { build(spec("k.cl", {compiler})); }), AllOf(HasSubstr(GetParam()), HasSubstr("format")));
}

TEST_P(EachCompiler, BuildsHip) { expect_steps("k.hip", {compiler, "device rx580", "kernel step"}); }

INSTANTIATE_TEST_SUITE_P(Debian, EachCompiler, ::testing::Values("clang-15", "clang-16", "clang-19", "clang-22"));

TEST_F(Calls, ACompilerOlderThanTheDeviceLibrariesIsRefusedByName) {
  folder.write("k.cl", R"(kernel void k() { printf("hi"); })");
  for (const char* file : {"k.cl", "k.hip"})
    EXPECT_EQ(refusal([&] { build(spec(file, {"compiler clang-14"})); }),
              "clang-14 is too old to read the ROCm device libraries; use --compiler clang-15 or later");
}

TEST_F(Recipe, ABinaryWhosePrintfIsAStubSaysSo) {
  folder.write("k.cl", R"(kernel void k() { printf("hi"); })");
  compile(opencl_command("clang-19", "gfx906"), "k.cl", "k.co");
  EXPECT_THAT(build(spec("k.co")).notes, Contains(::testing::Field(&Note::text, HasSubstr("prints nothing"))));
  EXPECT_THAT(build(spec("k.cl")).notes, IsEmpty());
}

}  // namespace
}  // namespace gcnsim::frontend
