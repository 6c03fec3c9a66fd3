#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::HasSubstr;
using CheckCommand = ProgramTest;

const std::string kCheckedGrid = " --global 512 --local 256 --check";

constexpr std::string_view kTileKernel = R"(kernel void tile(global float* data) {
  local float tile[257];
  int i = get_local_id(0);
  tile[i] = data[get_global_id(0)];
  BETWEEN;
  data[get_global_id(0)] = tile[INDEX];
})";
const std::string kWithBarrier = " '-DBETWEEN=barrier(CLK_LOCAL_MEM_FENCE)'";

TEST_F(CheckCommand, NamesBothLinesOfARace) {
  write("tile.cl", kTileKernel);
  const std::string racy = "tile.cl -DBETWEEN= -DINDEX=255-i";
  for (const char* command : {"run ", "sweep --vgprs 32 "})
    expect_failure(3, command + racy + kCheckedGrid,
                   {"1 error", "kernel 'tile'", "lds-race", "tile.cl:4", "tile.cl:6"});
  EXPECT_EQ(gcnsim("run " + racy + " --global 512 --local 256").status, 0);
  EXPECT_EQ(gcnsim("run tile.cl -DINDEX=255-i" + kWithBarrier + kCheckedGrid).status, 0);
}

TEST_F(CheckCommand, NamesTheLaneThatReadsWhatNothingWrote) {
  write("tile.cl", kTileKernel);
  expect_failure(3, "run tile.cl -DINDEX=i+1" + kWithBarrier + kCheckedGrid,
                 {"tile.cl:6", "byte 1024 of LDS", "never written", "wave 3, lane 63"});
}

TEST_F(CheckCommand, AnExternSharedArrayWithoutASizeIsRefusedEvenUnchecked) {
  write("k.hip", R"(#include <hip/hip_runtime.h>
  extern __shared__ float tile[];
  __global__ void shares(float* data) { tile[threadIdx.x] = data[threadIdx.x]; __syncthreads(); data[threadIdx.x] = tile[63 - threadIdx.x]; }
  __global__ void both(float* data) { __shared__ float own[64]; own[threadIdx.x] = tile[blockDim.x]; __syncthreads(); data[0] = own[5]; }
  __global__ void alone(float* data) { data[threadIdx.x] = 1; })");
  for (const std::string command : {"run", "sweep --vgprs 64", "occupancy"}) {
    const std::string launch = command + " k.hip --global 64 --local 64 --arg data=[64] --kernel ";
    expect_failure(2, launch + "shares", {"Add --dynamic-lds BYTES"});
    expect_failure(2, launch + "both", {"Add --dynamic-lds BYTES"});
    EXPECT_EQ(gcnsim(launch + "shares --dynamic-lds 256").err, "") << command;
    EXPECT_EQ(gcnsim(launch + "alone").err, "") << command;
  }
}

TEST_F(CheckCommand, InAssemblyByHandEveryUnwrittenReadIsAnError) {
  const std::string options = " --global 64 --dynamic-lds 1024 --check";
  const std::string start = "s_mov_b32 m0, -1\nv_lshlrev_b32 v3, 2, v0\n";
  for (const char* read : {"v_add_f32 v4, v9, v3", "s_mov_b32 s8, s20", "s_cmp_eq_u32 s20, 0", "ds_read_b32 v4, v3",
                           "ds_write_b32 v3, v9"}) {
    write("hand.s", start + read);
    expect_failure(3, "run hand.s" + options, {"hand.s:3", "never written"});
  }
  write("listing.s", start + "v_add_f32 v4, v9, v3\n.ident \"clang\"");
  EXPECT_EQ(gcnsim("run listing.s" + options).status, 0);
  write("sound.s", start +
                       "s_mov_b32 exec_hi, 0\nv_mov_b32 v4, 1\nv_mov_b32 v5, v4\nv_writelane_b32 v9, s2, 1\n"
                       "v_readlane_b32 s8, v9, 1\nds_write_b32 v3, v5\nds_read_b32 v6, v3");
  EXPECT_EQ(gcnsim("run sound.s" + options).status, 0);
}

TEST_F(CheckCommand, AWarningLeavesTheRunStanding) {
  write("tile.cl", kTileKernel);
  const Outcome outcome = gcnsim("run tile.cl --json '-DINDEX=i+(i==255)*4096'" + kWithBarrier + kCheckedGrid);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("tile.cl:6: in kernel 'tile': warning"));
  const nlohmann::json check = nlohmann::json::parse(outcome.out)["check"];
  EXPECT_EQ(check["checked_groups"], 2);
  ASSERT_EQ(check["warnings"].size(), 1U);
  EXPECT_EQ(check["warnings"][0]["kind"], "out-of-range");
}

TEST_F(CheckCommand, ChangesNeitherTimeNorOutput) {
  const std::string launch = "run histogram.toml --global 2048 --vgprs 24";
  const nlohmann::json plain = json(launch);
  nlohmann::json checked = json(launch + " --check");
  checked.erase("check");
  checked["host"] = plain["host"];
  EXPECT_EQ(checked, plain);
}

TEST_F(CheckCommand, ASampleIncludesTheLastGroupAndSaysThatItIsOne) {
  write("edge.cl", R"(kernel void edge(global float* data, int last) {
    local float cells[65];
    float x = data[get_global_id(0)];
    for (int i = 0; i < 2000; ++i) x = x * x + 0.25f;
    cells[get_local_id(0)] = x;
    data[get_global_id(0)] = cells[get_local_id(0) + (get_group_id(0) == last)];
  })");
  const std::string launch = "run edge.cl --global 1048576 --local 64 --set cus=1 --mode sampled --check --arg last=";
  expect_failure(3, launch + "16383", {"group (16383, 0, 0)", " of 16384 groups"});
}

// Idioms that read what nothing wrote, or share LDS without a barrier, and are right all the same.
TEST_F(CheckCommand, PassesSoundIdioms) {
  write("idioms.cl",
        R"(kernel void idioms(global float3* out, global float3* in, global double3* wide, global char3* narrow) {
    local float sum;
    local int flag, count, list[256];
    int i = get_local_id(0), g = get_global_id(0);
    if (i == 0) sum = flag = count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile local uint* bits = (volatile local uint*)&sum;
    uint old;
    do old = *bits; while (atomic_cmpxchg(bits, old, as_uint(as_float(old) + in[g].x)) != old);
    if (in[g].y > 0.5f) { flag = 1; list[atomic_inc(&count)] = i; }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = cross(in[g], in[g + 1]) + sum + flag + (i < count ? list[i] : 0);
    wide[g] = (double3)(g, 1, sin(in[g].z * 1e20));
    narrow[g] = (char3)(g, 1, 3 * g);
  })");
  for (const char* device : {"hd7970", "mi50"}) {
    const Outcome outcome = gcnsim(fmt::format("run idioms.cl --mode functional --device {}{}", device, kCheckedGrid));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("found nothing wrong"));
  }
}

}  // namespace
}  // namespace gcnsim::test
