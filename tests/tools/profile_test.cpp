// Expected values are worked out from docs/internals/timing-model.md, or come from the compiler's own comments.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "frontend/options/parsed_launch.h"
#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::ContainsRegex;

class Profile : public ProgramTest {
 protected:
  nlohmann::json instructions_of(std::string_view assembly, std::string_view options = "--global 64") const {
    write("kernel.s", assembly);
    return json(fmt::format("run kernel.s --profile {}", options))["profile"]["instructions"];
  }
};

std::int64_t sum_of(const nlohmann::json& entries, const std::string& pointer) {
  std::int64_t sum = 0;
  for (const nlohmann::json& entry : entries)
    sum += entry.value(nlohmann::json::json_pointer(pointer), std::int64_t{0});
  return sum;
}

void expect_exact_sums(const nlohmann::json& run) {
  const nlohmann::json& profile = run["profile"];
  const std::int64_t wave_cycles = run["wave_cycles"];
  ASSERT_GT(wave_cycles, 0);
  std::int64_t stalls = 0;
  for (const std::int64_t cycles : run["stalls"]) stalls += cycles;
  EXPECT_EQ(stalls, wave_cycles);
  for (const char* part : {"instructions", "lines", "origins"}) {
    SCOPED_TRACE(part);
    const nlohmann::json& entries = profile[part];
    for (const auto& [reason, cycles] : run["stalls"].items()) EXPECT_EQ(sum_of(entries, "/stalls/" + reason), cycles);
    EXPECT_EQ(sum_of(entries, "/wave_cycles"), wave_cycles);
    EXPECT_EQ(sum_of(entries, "/blamed_cycles"), wave_cycles);
    EXPECT_EQ(sum_of(entries, "/count"), run["instructions"]);
    EXPECT_EQ(sum_of(entries, "/lds_conflict_cycles"), run["counters"]["lds_conflict_cycles"]);
  }

  const std::int64_t bucket_cycles = profile["resident"]["bucket_cycles"];
  std::int64_t cycles_left = run["cycles"];
  double area = 0;
  for (const double waves : profile["resident"]["waves"]) {
    area += waves * static_cast<double>(std::min(bucket_cycles, cycles_left));
    cycles_left -= bucket_cycles;
  }
  EXPECT_NEAR(area, static_cast<double>(wave_cycles), 0.01);
}

TEST_F(Profile, IsTheSameOnAnyThreads) {
  for (const std::string launch :
       {"gemm.toml --vgprs 24 --arg n=16 --mode timed", "large/transpose.toml --mode sampled"}) {
    const auto run = [&](int jobs) {
      nlohmann::json result = json(fmt::format("run {} --profile --trace trace.json --jobs {}", launch, jobs));
      result.erase("host");
      return std::pair(result, read("trace.json"));
    };
    const auto alone = run(1);
    for (const int jobs : {2, 5}) EXPECT_TRUE(run(jobs) == alone) << launch << " on " << jobs;
  }
}

TEST_F(Profile, StallsSumToWaveCyclesInEveryWorkload) {
  // Two do the same work on any grid, and one is made to spill.
  std::map<std::string, std::string> options{
      {"histogram.toml", "--arg n=16384"}, {"reduction.toml", "--arg n=16384"}, {"gemm_8x8.toml", "--vgprs 64"}};
  int workloads = 0;
  for (const auto& file : std::filesystem::directory_iterator(GCNSIM_WORKLOADS)) {
    if (file.path().extension() != ".toml") continue;
    ++workloads;
    const std::string name = file.path().filename();
    const bool is_flat = frontend::open_launch(file.path()).launch.global.value()[1] == 1;
    const std::string command =
        fmt::format("run {} --set cus=2 --global {} {}", name, is_flat ? "1024" : "64,16", options[name]);
    SCOPED_TRACE(command);
    nlohmann::json run = json(command + " --profile");
    expect_exact_sums(run);

    nlohmann::json unobserved = json(command);
    run.erase("profile");
    run["host"] = unobserved["host"];
    EXPECT_EQ(run, unobserved);
  }
  EXPECT_GE(workloads, 13);
}

TEST_F(Profile, TracesEachWaitToTheAccessThatEndsIt) {
  const nlohmann::json code = instructions_of(R"(
      s_load_dwordx2 s[4:5], s[0:1], 0
      v_lshlrev_b32 v1, 2, v0
      v_lshlrev_b32 v2, 12, v0
      s_waitcnt lgkmcnt(0)
      global_load_dword v3, v1, s[4:5]
      global_load_dword v4, v2, s[4:5] offset:2048
      ds_read_b32 v5, v1
      s_waitcnt lgkmcnt(0)
      s_waitcnt vmcnt(1)
      s_waitcnt vmcnt(0)
      global_store_dword v1, v3, s[4:5]
      s_endpgm)",
                                              "--global 64 --arg 'data=int[65536]'");
  const std::map<int, std::pair<int, std::string>> wait_by_access{{0, {3, "scalar_wait"}},
                                                                  {4, {8, "memory_wait"}},
                                                                  {5, {9, "memory_wait"}},
                                                                  {6, {7, "lds_wait"}},
                                                                  {10, {11, "memory_wait"}}};
  for (int at = 0; at <= 11; ++at) {
    const auto wait = wait_by_access.find(at);
    const int expected =
        wait == wait_by_access.end() ? 0 : code[wait->second.first]["stalls"].at(wait->second.second).get<int>();
    EXPECT_EQ(code[at]["caused_wait"], expected) << code[at]["text"];
  }
  // 64 neighbouring dwords fill four lines, and lanes 4 KiB apart have one each.
  EXPECT_EQ(code[4]["cache_lines"], 4);
  EXPECT_EQ(code[5]["cache_lines"], 64);
}

TEST_F(Profile, BlamesTheSlowestAccessAndNotTheLatest) {
  // The second s_load hits the line that the first brought, and is done long before the miss ahead of it.
  const nlohmann::json code = instructions_of(R"(
      s_load_dwordx2 s[4:5], s[0:1], 0
      s_waitcnt lgkmcnt(0)
      s_load_dword s6, s[4:5], 0
      s_load_dword s7, s[0:1], 0
      s_waitcnt lgkmcnt(0))",
                                              "--global 64 --arg 'data=int[64]'");
  EXPECT_EQ(code[2]["caused_wait"], code[4]["stalls"].at("scalar_wait"));
  EXPECT_EQ(code[3]["caused_wait"], 0);
}

TEST_F(Profile, CountsActiveLanesAndBankConflicts) {
  const std::string kernel = R"(
      v_lshlrev_b32 v1, 2, v0
      v_lshlrev_b32 v2, 7, v0
      ds_read_b32 v3, v1
      ds_read_b32 v4, v2
      v_cmpx_gt_u32 vcc, 8, v0
      ds_read_b32 v5, v2
      s_endpgm)";
  // A whole wave, and one of 32 lanes.
  const nlohmann::json code = instructions_of(kernel, "--global 96 --local 96");
  EXPECT_EQ(code[0]["count"], 2);
  EXPECT_EQ(code[4]["active_lanes"], 48);
  EXPECT_EQ(code[5]["active_lanes"], (8 + 0) / 2);
  EXPECT_TRUE(code[6]["active_lanes"].is_null());
  // Lanes 128 bytes apart share a bank, so each of three half-waves takes 32 cycles in place of one.
  EXPECT_EQ(code[2]["lds_conflict_cycles"], 0);
  EXPECT_EQ(code[3]["lds_conflict_cycles"], 3 * 31);
  EXPECT_EQ(code[5]["lds_conflict_cycles"], 7);

  EXPECT_THAT(gcnsim("run kernel.s --global 64 --profile").out,
              ContainsRegex(" 1 +[0-9.]+% .* 8  ds_read_b32 v5, v2  ; 7 conflict cycles\n"));
}

TEST_F(Profile, TellsSpillsFromPrivateArraysAsTheCompilerDoes) {
  write("mixed.cl", R"(
      __attribute__((amdgpu_num_vgpr(24), amdgpu_num_sgpr(32)))
      kernel void mixed(volatile global float* data, constant float* weights, int n) {
        const int id = __builtin_amdgcn_workitem_id_x();
        float table[100], held[40], weight[48];
        _Pragma("unroll") for (int i = 0; i < 100; ++i) table[i] = data[id + i];
        _Pragma("unroll") for (int i = 0; i < 40; ++i) held[i] = data[id + 64 * i];
        _Pragma("unroll") for (int i = 0; i < 48; ++i) weight[i] = weights[i];
        _Pragma("nounroll") for (int pass = 0; pass < n; ++pass) {
          const float x = table[(id + pass) % 100];
          _Pragma("unroll") for (int i = 0; i < 48; ++i) held[i % 40] = held[i % 40] * x + weight[i];
        }
        _Pragma("unroll") for (int i = 0; i < 40; ++i) data[id + 64 * i] = held[i];
      })");
  for (const char* target : {"gfx600", "gfx906"}) {
    SCOPED_TRACE(target);
    ASSERT_EQ(
        shell(fmt::format("clang-19 -target amdgcn-amd-amdhsa -mcpu={} -nogpulib -O2 -S mixed.cl", target)).status, 0);
    std::vector<std::string> expected;
    std::istringstream assembly(read("mixed.s"));
    for (std::string line; std::getline(assembly, line);) {
      const auto has = [&](std::string_view part) { return line.find(part) != std::string::npos; };
      if (has("v_writelane") || has("v_readlane")) expected.emplace_back("sgpr_spill");
      if (has("Folded Spill") || has("Folded Reload")) {
        expected.emplace_back("vgpr_spill");
      } else if (has("buffer_") && !has("addr64")) {
        expected.emplace_back("private_memory");
      }
    }
    ASSERT_THAT(expected, testing::IsSupersetOf({"sgpr_spill", "vgpr_spill", "private_memory"}));

    const nlohmann::json run = json("run mixed.s --global 64 --arg 2=3 --profile");
    std::vector<std::string> found;
    for (const nlohmann::json& instruction : run["profile"]["instructions"]) {
      if (instruction["origin"] != "kernel") found.push_back(instruction["origin"]);
    }
    EXPECT_EQ(found, expected);
  }
}

TEST_F(Profile, PutsAWaitOnTheSourceLineOfItsLoad) {
  write("chase.cl", R"(kernel void chase(global const uint* next, global uint* out) {
                         uint at = get_global_id(0);
                         for (int i = 0; i < 50; ++i) {
                           const uint loaded = next[at];
                           at = (loaded * 977 + i) & 0xfffff;
                         }
                         out[get_global_id(0)] = at;
                       })");
  EXPECT_EQ(json("run chase.cl --global 64 --arg next=[]:random --profile")["profile"]["lines"][0]["line"], 4);
}

TEST_F(Profile, OfASampledRunStandsForTheWholeLaunchAndSaysSo) {
  // So long that the second launch would take over the estimate of the first.
  const std::string command =
      "run nbody.cl --global 8388608 --local 128 --arg sources=128 --arg softening=0.01 --set cus=2 --mode sampled "
      "--warm";
  const nlohmann::json run = json(command + " --profile");
  const nlohmann::json& profile = run["profile"];
  EXPECT_EQ(profile["is_sample"], true);
  EXPECT_NEAR(profile["total"]["count"].get<double>() / run["instructions"].get<double>(), 1, 0.01);
  const auto share = [](const nlohmann::json& costs) {
    return costs["stalls"]["valu_busy"].get<double>() / costs["wave_cycles"].get<double>();
  };
  EXPECT_NEAR(share(profile["total"]), share(run), 0.05);
  EXPECT_EQ(run["cycles"], json(command)["cycles"]);

  // Too short to sample, so all of it is timed, and only the second of the two launches is seen.
  const nlohmann::json whole = json("run " + kSmallGemm + " --mode sampled --warm --profile");
  EXPECT_EQ(whole["profile"]["is_sample"], false);
  expect_exact_sums(whole);
}

TEST_F(Profile, NeedsATimedRun) {
  for (const char* view : {"--profile", "--timeline", "--trace t.json"}) {
    expect_failure(2, fmt::format("run {} --mode functional {}", kSmallGemm, view), {"functional", "--mode timed"});
  }
}

}  // namespace
}  // namespace gcnsim::test
