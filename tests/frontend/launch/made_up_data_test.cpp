#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

using ::testing::Not;

class MadeUpData : public FrontendTest {
 protected:
  MadeUpData() {
    folder.write("k.cl", R"(#define ID get_global_id(0)
typedef struct { float weight; int next; } Edge;
kernel void gather(global const int* index, global const int* x, global int* y) { y[ID] = x[index[ID]]; }
kernel void high_bits(global const ulong* index, global float* y) { y[index[ID] >> 40] = 1; }
kernel void by_group(global const short* index, global float* y) { y[index[get_group_id(0)] + ID] = 1; }
kernel void member(global const Edge* index, global float* y) { y[index[ID].next] = index[ID].weight; }
kernel void bins(global const uchar* index, global float* y) {
  local int counts[256];
  atomic_inc(&counts[index[ID]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  y[ID] = counts[get_local_id(0)];
}
kernel void through_lds(global const int* index, global float* y) {
  local int staged[256];
  staged[get_local_id(0)] = index[ID];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[staged[255 - get_local_id(0)]] = 1;
}
kernel void late_groups(global const int* index, global float* y) {
  if (get_group_id(0) - 100 < 20) y[index[ID]] = 1;
}
kernel void masked(global const int* index, global float* y) { y[ID + 65536] = y[index[ID] & 15]; }
kernel void rows(global const int* start, global float* y) {
  float sum = y[ID];
  for (int i = start[ID]; i < start[ID + 1]; ++i) sum = sum * sum + 1;
  y[ID] = sum;
}
kernel void search(global const int* start, global float* y) {
  int i = 0;
  for (; i < 1000; ++i) if (start[ID + i] < 0) break;
  y[ID] = i;
}
kernel void rounds(constant int* start, global float* y) {
  for (int i = 0; i < min(start[0], 9); ++i) y[ID] *= y[ID];
}

kernel void sum(global const long* a, global const long* b, global long* y) { y[ID] = a[ID] / (b[ID] | 1) + a[ID]; }
kernel void guard(global const int* a, global float* y) {
  #pragma nounroll
  for (int k = 0; k < 20; ++k) if (a[ID + k] > 100) y[20 * ID + k] = 1;
}
kernel void weights(global const Edge* a, global float* y) { y[ID] = fmod(1e9f * a[ID].weight, 3) + a[ID].next; }
kernel void own_indices(global int* a, global float* y) {
  a[ID] = ID ^ 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  y[a[ID ^ 2]] = 1;
}
kernel void hashed(global const uint* a, global float* y) {
  uint value = ID * 2654435761u;
  for (int step = 0; step < 16; ++step) value = (value + a[value >> 20]) * 2654435761u;
  y[ID] = value;
}
kernel void swaps(global int* a) {
  for (int old = a[ID / 4], seen; (seen = atomic_cmpxchg(&a[ID / 4], old, old + 1)) != old;) old = seen;
})");
  }

  ParsedLaunch launch(const std::string& kernel, Words options = {}) const {
    options.insert(options.end(), {"kernel " + kernel, "global 65536", "local 256", "mode functional"});
    return spec("k.cl", options);
  }
};

TEST_F(MadeUpData, MayNotDecideAnAddress) {
  for (const char* kernel :
       {"gather", "high_bits", "by_group", "member", "bins", "through_lds", "late_groups", "masked"})
    EXPECT_THAT(refusal([&] { run(launch(kernel)); }),
                AllOf(HasSubstr("needs data for index:"), HasSubstr("an address at "), HasSubstr("'index=[]:random'")))
        << kernel;
  EXPECT_THAT(refusal([&] { run(launch("gather", {"arg x=int[4]"})); }), HasSubstr("needs data for index:"));
}

TEST_F(MadeUpData, MayNotDecideALoopsLength) {
  for (const char* kernel : {"rows", "search", "rounds"})
    EXPECT_THAT(refusal([&] { run(launch(kernel)); }), AllOf(HasSubstr("for start:"), HasSubstr("a loop's length")))
        << kernel;
}

TEST_F(MadeUpData, IsNotedWhereItOnlyMakesValuesOrPicksBranches) {
  for (const char* kernel : {"sum", "guard", "weights", "own_indices", "hashed", "swaps"})
    EXPECT_THAT(run(launch(kernel)).result.notes(), HasNote("No data was given for a")) << kernel;
}

TEST_F(MadeUpData, IsWhatTheUserCanAskForAndTheTrialsLeaveNoTrace) {
  EXPECT_THAT(run(launch("gather", {"arg index=[]:random"})).result.notes(),
              AllOf(HasNote("x, y"), Not(HasNote("index"))));
  EXPECT_EQ(run(launch("guard")).result.output_hash, run(launch("guard", {"arg a=[]:random"})).result.output_hash);
}

}  // namespace
}  // namespace gcnsim::frontend
