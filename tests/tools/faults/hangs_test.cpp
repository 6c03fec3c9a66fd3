#include "tests/tools/faults/diagnosis_test.h"

namespace gcnsim::test {
namespace {

using Hangs = DiagnosisTest;

constexpr const char* kGridBarrier = R"(kernel void k(volatile global int* arrived, local int* unused) {
  if (get_local_id(0) == 0) {
    unused[0] = atomic_inc(arrived);
    while (*arrived < get_num_groups(0)) {}  // HERE
  }
  barrier(CLK_GLOBAL_MEM_FENCE);  // BARRIER
})";

TEST_F(Hangs, AFlagThatNobodySetsIsADeadlockOnAFullDevice) {
  write_kernel("k.cl", R"(kernel void k(volatile global int* flags) {
    while (flags[3] != 1) {}  // HERE
  })");
  expect_in_every_mode("--global 153600 --local 256 --arg flags=int[4]:7",
                       {"deadlock", "2400 waves polling argument 'flags' (16 bytes) at byte 12, which holds 7",
                        "group (0, 0, 0), wave 0, lane 0, at " + line_of()});
}

TEST_F(Hangs, ALockThatTheLanesOfOneWaveContendForIsExplained) {
  for (const std::string attempt : {"atomic_cmpxchg(lock, 0, 1)", "atomic_xchg(lock, 1)"}) {
    write_kernel("k.cl", R"(kernel void k(volatile global int* lock, volatile global int* sum) {
      while ()" + attempt + R"( != 0) {}  // HERE
      *sum += 1;
      atomic_xchg(lock, 0);
    })");
    expect_in_every_mode("--global 256 --arg lock=int[1]:0",
                         {"deadlock", "4 waves polling argument 'lock' (4 bytes) at byte 0, which holds 1",
                          "has left the loop, but cannot go on until the wave's other lanes do"});
  }
}

TEST_F(Hangs, AWaveThatSpinsHoldsItsSiblingsAtTheBarrier) {
  write_kernel("k.cl", R"(kernel void k(global int* out) {
    volatile local int flag;
    if (get_local_id(0) < 64) {
      while (flag != 1) {}  // HERE
    }
    barrier(CLK_LOCAL_MEM_FENCE);  // BARRIER
    flag = 1;
  })");
  expect_in_every_mode("--global 256", {"1 wave polling LDS at byte 0, which holds 0",
                                        "3 waves waiting at a barrier that 3 of the group's 4 waves have reached",
                                        "wave 1, lane 0, at " + line_of("BARRIER")});
}

TEST_F(Hangs, ASpinIsFoundThroughSleepsCountsAndBarriers) {
  for (const std::string body : {"__builtin_amdgcn_s_sleep(127);", "++tries;", "tries = tries * 3 + get_local_id(0);",
                                 "barrier(CLK_LOCAL_MEM_FENCE);", "out[1] = 5;"}) {
    write_kernel("k.cl", R"(kernel void k(volatile global int* flag, volatile global int* out) {
      int tries = 0;
      while (*flag == 0) {  // HERE
        )" + body + R"(
      }
      out[0] = tries;
    })");
    for (const std::string options : {"--mode timed --device hd7970", "--mode functional"}) {
      expect_diagnosis("--global 128 --arg flag=int[1]:0 " + options, {"deadlock", "2 waves polling argument 'flag'"});
    }
  }
}

TEST_F(Hangs, ALoopWithNoWayOutIsFoundAtOnce) {
  write("empty.cl", "kernel void k() { while (1) {} }");
  expect_failure(3, "run empty.cl --global 1048576", {"endless loop"});
  write_kernel("k.s", "s_nop 0\nagain: v_add_f32 v1, 1.0, v1\ns_branch again ; HERE");
  expect_in_every_mode("--global 1048576", {"endless loop", "in a loop that has no way out"});
  write_kernel("k.s", "s_nop 0\ns_sethalt 1 ; HERE");
  expect_in_every_mode("--global 64", {"halted itself"});
}

TEST_F(Hangs, AGridBarrierWithMoreGroupsThanFitIsExplainedByOccupancy) {
  write_kernel("k.cl", kGridBarrier);
  // Three groups of 20 KiB fit a CU's 64 KiB, and four would at 16 KiB.
  const std::string launch = "--local 128 --arg arrived=int[1]:0 --arg unused=local[20480] --global ";
  expect_in_every_mode(
      launch + std::to_string(181 * 128),
      {"deadlock", "180 waves polling argument 'arrived' (4 bytes) at byte 0, which holds 180",
       "180 waves waiting at a barrier that 1 of the group's 2 waves has reached", line_of("BARRIER"),
       "Only 180 of the 181 groups are resident", "3 groups a CU on 60 CUs, limited by LDS (20480 bytes a group)",
       "launch at most 180 groups, or use at most 16384 bytes of LDS"});
  expect_to_finish(launch + std::to_string(180 * 128));
}

TEST_F(Hangs, AGridBarrierWorksUpToTheLastWaveSlot) {
  write_kernel("k.cl", kGridBarrier);
  const std::string launch = "--local 64 --arg arrived=int[1]:0 --arg unused=local[4] --global ";
  expect_in_every_mode(launch + std::to_string(2401 * 64), {"limited by wave slots", "launch at most 2400 groups."});
  expect_to_finish(launch + std::to_string(2400 * 64));
}

TEST_F(Hangs, ASampleThatWaitsForTheOtherGroupsIsNoDeadlock) {
  // Nothing in this code says that groups communicate. The last one sets the flag.
  write_kernel("k.s", R"(
      s_load_dwordx2 s[6:7], s[0:1], 0
      v_mov_b32 v1, 0
      v_mov_b32 v2, 1
      s_waitcnt lgkmcnt(0)
      s_cmp_eq_u32 s2, 7
      s_cbranch_scc0 poll
      global_store_dword v1, v2, s[6:7]
    poll:
      s_dcache_inv
      s_load_dword s8, s[6:7], 0  ; HERE
      s_waitcnt lgkmcnt(0)
      s_cmp_eq_u32 s8, 0
      s_cbranch_scc1 poll)");
  expect_to_finish("--global 512 --local 64 --arg flag=int[1]:0");
  prose("run k.s --global 512 --local 64 --arg flag=int[1]:0");
  expect_in_every_mode("--global 448 --local 64 --arg flag=int[1]:0", {"deadlock", "7 waves polling"});
}

// Each of these runs for long enough to be examined several times.
TEST_F(Hangs, WaitsThatEndAreLeftAlone) {
  for (const std::string body : {
           "int tries = 0; while (*flag == 0 && ++tries < n) {} out[0] = tries;",
           "int tries = get_local_id(0); while (*flag == 0 && ++tries < n) {} out[0] = tries;",
           "volatile int tries = 0; while (*flag == 0 && ++tries < n / 4) {}",
           "volatile local int tries; tries = 0; while (*flag == 0 && ++tries < n) {}",
           "ulong start = __builtin_amdgcn_s_memtime(); while (__builtin_amdgcn_s_memtime() - start < 60L * n) {}",
           // One group works without touching memory while the other waits for it.
           "if (get_group_id(0) == 1) { int x = 1; for (int i = 0; i < 4 * n; ++i) x = x * x + 3; *flag = x | 1; }"
           "while (*flag == 0) {}",
           // A lock that works.
           "for (int i = 0; get_local_id(0) == 0 && i < n / 8; ++i) {"
           "while (atomic_cmpxchg(flag, 0, 1) != 0) {} ++out[0]; atomic_xchg(flag, 0); }",
       }) {
    write_kernel("k.cl", "kernel void k(volatile global int* flag, volatile global int* out, int n) {" + body + "}");
    for (const std::string mode : {"timed", "functional"}) {
      prose("run k.cl --global 128 --local 64 --set cus=2 --arg flag=int[1]:0 --arg n=200000 --mode " + mode);
    }
  }
}

TEST_F(Hangs, ALoopThatKeepsChangingMeetsTheLimitThatIsGiven) {
  write_kernel("k.cl", R"(kernel void k(volatile global int* flag, volatile global int* counts) {
    if (get_local_id(0) < 64) while (*flag == 0) {}  // HERE
    if (get_local_id(0) / 64 == 1) for (;;) ++counts[get_global_id(0)];  // COUNTS
    barrier(CLK_GLOBAL_MEM_FENCE);  // BARRIER
  })");
  const std::string launch = "--global 256 --arg flag=int[1]:0 --max-cycles 300000";
  expect_in_every_mode(launch,
                       {"still running after 300000 cycles", "1 wave polling argument 'flag'", line_of("COUNTS"),
                        "2 waves waiting at a barrier that 2 of the group's 4 waves", line_of("BARRIER")});
  expect_diagnosis(launch + " --mode timed", {"1 wave waiting for memory, with vmcnt at ", "s_waitcnt vmcnt(0)"});
}

TEST_F(Hangs, WithNoLimitGivenAnEndlessLoopIsStoppedAndLongWorkIsNot) {
  // The default limit on cycles is hours away for this many waves.
  write_kernel("k.s", R"(s_load_dword s5, s[0:1], 0
      s_waitcnt lgkmcnt(0)
      again: .rept 30
        s_mov_b32 s6, s5
      .endr
      s_sub_u32 s5, s5, 2
      s_cmp_eq_u32 s5, 0
      s_cbranch_scc0 again)");
  const std::string launch = "run k.s --global 4096 --local 64 --mode functional --arg n=";
  expect_failure(3, launch + "1", {"probably an endless loop", "k.s:", "--max-cycles", "waves running"});
  prose(launch + "500000");  // 528 million instructions, in groups that take turns and so end together
}

}  // namespace
}  // namespace gcnsim::test
