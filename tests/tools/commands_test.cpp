#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/assembler.h"
#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

using RunCommand = ProgramTest;
using OccupancyCommand = ProgramTest;
using DisasmCommand = ProgramTest;
using DevicesCommand = ProgramTest;

TEST_F(RunCommand, JsonHasTheDocumentedKeys) {
  const nlohmann::json run = json("run " + kSmallGemm + " --vgprs 64");
  for (const char* key :
       {"/vgprs", "/sgprs", "/scratch_bytes", "/sgprs_allocated", "/code_bytes", "/occupancy/achieved_waves_per_cu",
        "/cycles", "/seconds", "/instructions", "/counters/scratch_instructions", "/host/simulate_seconds"}) {
    EXPECT_GT(run.at(nlohmann::json::json_pointer(key)).get<double>(), 0) << key;
  }
  EXPECT_EQ(run["schema"], 1);
  EXPECT_EQ(run["kernel"], "gemm");
  EXPECT_EQ(run["device"], "mi50");
  EXPECT_EQ(run["mode"], "timed");
  EXPECT_EQ(run["lds_bytes"], 8192);
  EXPECT_EQ(run["vgprs_allocated"], 64);
  EXPECT_EQ(run["occupancy"]["waves_per_cu"], 16);
  EXPECT_EQ(run["occupancy"]["groups_per_cu"], 4);
  EXPECT_EQ(run["occupancy"]["limiter"], "vgprs");
  EXPECT_TRUE(run["output_hash"].is_string());
  EXPECT_TRUE(run["host"]["compile_seconds"].is_number());

  std::int64_t stalled = 0;
  for (const nlohmann::json& cycles : run["stalls"]) stalled += cycles.get<std::int64_t>();
  EXPECT_EQ(stalled, run["wave_cycles"]);
}

TEST_F(RunCommand, ExplainsItsTime) {
  EXPECT_THAT(prose("run " + kSmallGemm + " --counters"),
              AllOf(HasSubstr("gemm on mi50 (gfx906, 1 CU): 16x16 work-items in 1 group of 16x16"),
                    HasSubstr("limited by VGPRs"), ContainsRegex("issuing +[0-9.]+%"), ContainsRegex("waves +4 ")));
}

TEST_F(RunCommand, FunctionalModeGivesTheSameOutput) {
  const nlohmann::json timed = json("run " + kSmallGemm);
  const nlohmann::json functional = json("run " + kSmallGemm + " --mode functional");
  EXPECT_EQ(functional["mode"], "functional");
  EXPECT_EQ(functional["output_hash"], timed["output_hash"]);
  EXPECT_EQ(functional["instructions"], timed["instructions"]);
  EXPECT_NE(json("run " + kSmallGemm + " --arg n=16")["output_hash"], timed["output_hash"]);
}

TEST_F(RunCommand, OptionsReachTheCompilerAndBuffersAreDumped) {
  ASSERT_EQ(shell("mkdir headers && echo '#define A 100' >headers/a.h").status, 0);
  write("add.cl", "#include <a.h>\nkernel void add(global uchar* v, int c) { v[get_global_id(0)] += A + B + C + c; }");
  prose("run add.cl --global 4 -I headers -DB=2 --build-options -DC=3 --arg c=-8 --arg v=uchar[4]:iota --dump v=v.npy");
  EXPECT_THAT(read("v.npy"), AllOf(testing::StartsWith("\x93NUMPY"), testing::EndsWith("abcd")));
}

TEST_F(OccupancyCommand, FollowsTheHardwaresResidencyRules) {
  const auto expect = [&](const std::string& options, int waves, int groups, const std::string& limiter) {
    const nlohmann::json result = json("occupancy " + options);
    EXPECT_EQ(result["schema"], 1);
    EXPECT_EQ(result["waves_per_cu"], waves) << options;
    EXPECT_EQ(result["groups_per_cu"], groups) << options;
    EXPECT_EQ(result["limiter"], limiter) << options;
  };
  expect("--vgprs 24 --local 64", 40, 40, "wave_slots");
  expect("--vgprs 25", 36, 36, "vgprs");
  expect("--vgprs 24 --local 16,8", 32, 16, "barriers");
  expect("--lds 13000 --local 256", 16, 4, "lds");
  expect("--sgprs 100 --device hd7970", 16, 16, "sgprs");
  expect("--vgprs 64 --set simd.vgprs=512", 32, 32, "vgprs");
  expect("gemm.cl --vgprs 64", 16, 4, "vgprs");
  expect("gemm.cl --vgprs 64 --lds 24576", 8, 2, "lds");
  expect("reduction.toml --reserve-vgprs 128", 8, 2, "vgprs");
}

TEST_F(OccupancyCommand, CountsTheTrapHandlersSgprs) {
  write("sgprs.cl", R"(kernel void k(global int* o) { __asm volatile("" ::: "s72"); o[get_global_id(0)] = 1; })");
  EXPECT_THAT(prose("occupancy sgprs.cl --local 256"),
              AllOf(HasSubstr("(8 per SIMD) in 8 groups, limited by SGPRs"), HasSubstr("at most 64 SGPRs"),
                    HasSubstr("16 are the trap handler's")));
}

TEST_F(OccupancyCommand, NamesTheScratchSlotsAsARunDoes) {
  write("spills.cl", "kernel void k(global int* o) { volatile int a[4] = {1}; o[get_global_id(0)] = a[0]; }");
  EXPECT_THAT(prose("occupancy spills.cl --local 256"),
              HasSubstr("32 waves per CU (8 per SIMD) in 8 groups, limited by scratch slots"));
  const nlohmann::json occupancy = json("run spills.cl --global 65536 --local 256 --set cus=2")["occupancy"];
  EXPECT_EQ(occupancy["limiter"], "scratch");
  EXPECT_THAT(occupancy["achieved_waves_per_cu"].get<double>(), AllOf(testing::Gt(24), testing::Le(32)));
}

TEST_F(OccupancyCommand, SaysWhatItTakesToGainTheNextWave) {
  EXPECT_THAT(prose("occupancy --vgprs 65"),
              AllOf(HasSubstr("limited by VGPRs"), HasSubstr("at most 64 VGPRs (1 fewer)")));
  EXPECT_THAT(prose("occupancy --vgprs 64 --lds 16384 --local 256"),
              HasSubstr("at most 48 VGPRs (16 fewer) and 12,800 bytes of LDS"));
  EXPECT_THAT(prose("occupancy --local 128"), HasSubstr("barriers for 16 groups"));
  EXPECT_THAT(prose("occupancy --vgprs 24"), HasSubstr("Every wave slot is taken"));
  EXPECT_THAT(prose("occupancy --vgprs 24 --set dispatch.wave_cap=32"), HasSubstr("caps the whole chip at 32"));
  EXPECT_THAT(prose("occupancy gemm.cl"), AllOf(HasSubstr("of the 32 KiB instruction cache"), HasSubstr("Scratch")));
}

TEST_F(DisasmCommand, PlainCodeAssemblesToTheCompilersBytes) {
  write("calls.cl", R"(
    __attribute__((noinline)) float step_down(float x) { while (x > 1.5f) x = x / 3 - 0.1f; return x; }
    kernel void calls(global float* v, local float* shared) {
      const uint i = __builtin_amdgcn_workitem_id_x();
      shared[i] = step_down(v[i]);
      v[i] = shared[i ^ 1] * (double)v[i + 64];
    })");
  for (const char* target : {"gfx600", "gfx701", "gfx803", "gfx906"}) {
    ASSERT_EQ(
        shell(fmt::format("clang-19 -target amdgcn-amd-amdhsa -mcode-object-version=4 -mcpu={} -nogpulib -O2 calls.cl "
                          "-o calls.hsaco && llvm-objcopy-19 --dump-section .text=text calls.hsaco",
                          target))
            .status,
        0);
    const std::vector<std::byte> bytes = assemble(target_named(target), gcnsim("disasm calls.hsaco --plain").out);
    EXPECT_EQ(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()), read("text")) << target;
  }
}

TEST_F(DisasmCommand, AnnotatesLabelsAndSourceLines) {
  EXPECT_THAT(gcnsim("disasm spmv.cl").out,
              AllOf(ContainsRegex("\n000000 .* s_"), HasSubstr("\n.L1:\n"), ContainsRegex(R"(s_cbranch_\w+ \.L1)"),
                    HasSubstr("; spmv.cl:12  sum += values[at]"), ContainsRegex(" 12( +[0-9]+[* ]){2} v_fma_f64")));
}

TEST_F(DisasmCommand, MarksThePeakOfLiveRegisters) {
  // The 64 sums are live throughout the loop.
  const nlohmann::json listing = json("disasm gemm.cl");
  EXPECT_GT(listing["peak_live_vgprs"], 64);
  EXPECT_LE(listing["peak_live_vgprs"], listing["vgprs"]);
  EXPECT_EQ(listing["instructions"].back()["live_vgprs"], 0);
  EXPECT_THAT(gcnsim("disasm gemm.cl").out, HasSubstr(' ' + listing["peak_live_vgprs"].dump() + "* "));
}

TEST_F(DevicesCommand, ListsTheCards) {
  EXPECT_THAT(prose("devices"), ContainsRegex("hd7970.*r9-290x.*r9-nano.*gfx803 +64 .*rx580.*vega64.*mi50"));
  EXPECT_EQ(json("devices r9-nano")["devices"][0]["parameters"]["cus"], 64);
}

TEST_F(DevicesCommand, APrintedDeviceLoadsAgain) {
  write("mine.toml", gcnsim("devices vega64 --set simd.vgprs=512").out);
  EXPECT_EQ(json("occupancy --vgprs 128 --device mine.toml")["waves_per_cu"], 16);
}

}  // namespace
}  // namespace gcnsim::test
