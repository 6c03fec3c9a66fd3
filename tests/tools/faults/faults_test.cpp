#include <nlohmann/json.hpp>

#include "tests/tools/faults/diagnosis_test.h"

namespace gcnsim::test {
namespace {

class Faults : public DiagnosisTest {
 protected:
  // With 8 VGPRs and 16 SGPRs, and nothing after the last instruction.
  void write_assembly(const std::string& instructions) {
    write_kernel("k.s", fmt::format(R"(.text
.globl k
.p2align 8
.type k,@function
k:
{}
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
)",
                                    instructions));
  }
};

TEST_F(Faults, NameTheKernelGroupWaveLaneInstructionAndLine) {
  write_kernel("k.cl", R"(kernel void k(global int* in, global int* out) {
    int value = in[get_global_id(0)];
    out[get_global_id(0) == 300 ? 1002 : 0] = value;  // HERE
  })");
  expect_in_every_mode("--global 384 --local 192 --arg out=int[1000]:0",
                       {"store of 4 bytes", "is 8 bytes past the end of argument 'out' (4000 bytes)",
                        "group (1, 0, 0), wave 1, lane 44, at " + line_of(), "global_store_dword"});
}

TEST_F(Faults, AStrayAccessNamesTheNearestArgumentAndTheDistance) {
  write_kernel("k.cl", R"(kernel void k(global int* a, global int* b, long i) {
    b[get_global_id(0)] = a[i + get_global_id(0)];  // HERE
  })");
  const std::string launch = "--global 1 --arg a=int[10]:0 --arg b=int[20]:0 --arg i=";
  expect_diagnosis(launch + "-3", {"load of 4 bytes", "is 12 bytes before argument 'a' (40 bytes)"});
  expect_diagnosis(launch + "1000010", {"is 4000000 bytes past the end of argument 'a'"});
  expect_diagnosis(launch + "2000000010", {"is in no buffer: it is 8000000000 bytes past the end of argument 'a'"});
  expect_diagnosis(launch + "-2000000000", {"is in no buffer: it is 8000000000 bytes before argument 'a'"});
  // Not the queue or the code, which lie there.
  expect_diagnosis(launch + "12000000000", {"past the end of argument 'b'"});
  expect_diagnosis(launch + "5 --arg a=null", {"at 0x14 is through a null pointer"});
}

TEST_F(Faults, ScalarLoadsAndAtomicsAreCheckedToo) {
  write_kernel("k.cl", R"(kernel void k(constant int* table, global int* out, int i) {
    out[get_global_id(0)] =
        table[i];  // HERE
  })");
  expect_in_every_mode("--global 64 --arg table=int[4]:0 --arg i=6",
                       {"is 8 bytes past the end of argument 'table'", "lane 0", "s_load_dword"});
  write_kernel("k.cl", R"(kernel void k(global int* bins) {
    atomic_inc(&bins[get_global_id(0)]);  // HERE
  })");
  for (const std::string device : {"hd7970", "rx580", "mi50"}) {
    expect_diagnosis("--global 64 --arg bins=int[60]:0 --device " + device,
                     {"atomic of 4 bytes", "is 0 bytes past the end of argument 'bins'", "lane 60"});
  }
}

TEST_F(Faults, InlinedLibraryCodeIsBlamedOnTheLineThatCalledIt) {
  write_kernel("k.hip", R"(#include <hip/hip_runtime.h>
  __global__ void k(int* bins) {
    atomicAdd(&bins[threadIdx.x], 1);  // HERE
  })");
  expect_diagnosis("--global 64 --arg bins=int[60]:0", {"argument 'bins'"});
}

TEST_F(Faults, ConstantDataIsReadOnlyAndVariablesAreNot) {
  write_kernel("k.cl", R"(constant int table[4] = {1, 2, 3, 4};
  global int variable[4];
  kernel void k(int to_table) {
    volatile ulong address = to_table ? (ulong)table : (ulong)variable;
    ((global int*)address)[get_global_id(0)] = 5;  // HERE
  })");
  const std::string launch = "--global 4 --build-options=-cl-std=CL2.0 --arg to_table=";
  expect_in_every_mode(launch + "1", {"store of 4 bytes", "is to read-only constants"});
  expect_to_finish(launch + "0");
}

TEST_F(Faults, APrivateArrayCannotReachBeyondItsWorkItem) {
  write_kernel("k.cl", R"(kernel void k(global int* out, int i) {
    volatile int own[101];
    own[get_global_id(0) == 70 ? i : 0] = 1;  // HERE
    out[get_global_id(0)] = own[0];
  })");
  for (const std::string device : {"hd7970", "rx580", "mi50"}) {
    const std::string launch = "--global 256 --device " + device + " --arg i=";
    // The compiler may add a word to the array. The next wave's scratch lies just beyond.
    const int bytes = json("run k.cl " + launch + "0")["scratch_bytes"];
    expect_diagnosis(launch + std::to_string(bytes / 4 + 10),
                     {"scratch overflow: store of 4 bytes", "wave 1, lane 6",
                      fmt::format("is 40 bytes past the end of the work-item's private memory ({} bytes)", bytes)});
    expect_diagnosis(launch + std::to_string(bytes / 4), {"is 0 bytes past the end"});
    expect_diagnosis(launch + "-5", {"scratch overflow", "bytes before the work-item's private memory"});
    expect_to_finish(launch + "100");
  }
}

TEST_F(Faults, RecursionThatGoesTooDeepOverflowsTheStack) {
  write_kernel("k.hip", R"(#include <hip/hip_runtime.h>
  __device__ __noinline__ int down(int n) { return n == 0 ? 1 : down(n - 1) * 3 ^ n; }  // HERE
  __global__ void k(int* out, int depth) { out[threadIdx.x] = down(depth + threadIdx.x); })");
  expect_in_every_mode("--global 64 --arg depth=100000", {"stack overflow", "past the end of the work-item's stack"});
  expect_to_finish("--global 64 --arg depth=100");
}

TEST_F(Faults, RecursionInOpenClOverflowsAStackOfOneCall) {
  write_kernel("k.cl", R"(
  __attribute__((noinline)) int down(int n) { return n == 0 ? 1 : down(n - 1) * 3 ^ n; }  // HERE
  kernel void k(global int* out, int depth) { out[get_global_id(0)] = down(depth); })");
  expect_diagnosis("--global 64 --arg depth=100", {"stack overflow", "the calls go too deep"});
  expect_to_finish("--global 64 --arg depth=0");
}

TEST_F(Faults, AJumpOutOfTheCodeIsBlamedOnTheJump) {
  const auto expect = [&](const std::string& instructions, const std::vector<std::string>& fragments) {
    write_assembly(instructions);
    expect_diagnosis("--global 64", fragments);
  };
  expect("s_branch 11 ; HERE\ns_endpgm", {"40 bytes past the end of the code (8 bytes)", "s_branch 11"});
  expect("s_nop 0\ns_branch -12 ; HERE\ns_endpgm", {"40 bytes before the start of the code"});
  expect("s_branch 1 ; HERE\ns_mov_b32 s0, 0x1234\ns_endpgm", {"4 bytes into 's_mov_b32 s0, 0x1234'"});
  expect("s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 32\ns_setpc_b64 s[0:1] ; HERE\ns_endpgm",
         {"20 bytes past the end of the code (16 bytes)", "s_setpc_b64"});
  expect("s_mov_b64 s[0:1], 0\ns_swappc_b64 s[2:3], s[0:1] ; HERE\ns_endpgm", {"null pointer", "s_swappc_b64"});
  expect("s_nop 0\nv_mov_b32 v1, 0 ; HERE", {"without reaching s_endpgm", "v_mov_b32"});
}

TEST_F(Faults, ARegisterBeyondTheAllocationIsNamedWithTheExcess) {
  const auto expect = [&](const std::string& instructions, const std::string& cause) {
    write_assembly(instructions + " ; HERE\ns_endpgm");
    expect_diagnosis("--global 64", {cause});
  };
  expect("v_mov_b32 v7, 0\nv_mov_b32 v10, 0", "v10 is 3 beyond the wave's 8 VGPRs");
  expect("s_mov_b32 s15, 0\ns_mov_b64 s[20:21], 0", "s21 is 6 beyond the wave's 16 SGPRs");
  expect("v_cmp_eq_u32 s[16:17], v0, v0", "s17 is 2 beyond the wave's 16 SGPRs");
  expect("s_set_gpr_idx_on 7, gpr_idx(SRC0)\nv_mov_b32 v0, v2", "M0 adds 7 to v2, and v9 is 2 beyond");
  expect("s_set_gpr_idx_on 6, gpr_idx(DST)\nv_mov_b32 v1, 0\nv_mov_b32 v2, 0", "M0 adds 6 to v2, and v8 is 1 beyond");
  expect("s_mov_b32 m0, 30\ns_nop 0\ns_movreld_b32 s2, 0", "M0 adds 30 to s2, and s32 is 17 beyond");
  expect("s_mov_b32 m0, 30\ns_nop 0\ns_movrels_b32 s0, s2", "M0 adds 30 to s2, and s32 is 17 beyond");

  write_assembly("s_endpgm\ns_mov_b32 s90, 0\nv_mov_b32 v90, 0");
  expect_to_finish("--global 64");
}

TEST_F(Faults, AnArrayInRegistersFaultsOnlyIfTheKernelDoesNotGuardItsIndex) {
  write_kernel("k.cl", R"(kernel void k(global int* out, global int* in, int i) {
    int own[16];
    for (int n = 0; n < 16; ++n) own[n] = in[n * 64 + get_local_id(0)];
    out[get_local_id(0)] = i < LIMIT ? own[i] : 0;  // HERE
  })");
  for (const std::string device : {"rx580", "mi50"}) {
    expect_to_finish("--global 64 --arg i=200 -DLIMIT=16 --device " + device);
    expect_diagnosis("--global 64 --arg i=200 '-DLIMIT=0||1' --device " + device, {"M0 adds 200 to v"});
  }
}

TEST_F(Faults, ASweepAndAStudySayTheSame) {
  write_kernel("k.cl", "kernel void k(global int* out) {\n  out[get_global_id(0)] = 1;  // HERE\n}");
  const std::string heading = line_of() + ": in kernel 'k': store";
  expect_failure(3, "sweep k.cl --global 64 --arg out=int[9]:0", {heading, "lane 9"});
  write("study.toml", "[[launch]]\nfile = 'k.cl'\nglobal = [64]\nargs = { out = 'int[9]:0' }\n[vary]\ncus = [1]\n");
  const Outcome outcome = gcnsim("study study.toml --out out.h5");
  EXPECT_THAT(outcome.out + outcome.err, testing::HasSubstr(heading));
}

}  // namespace
}  // namespace gcnsim::test
