#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "frontend/launch/launch_build.h"
#include "frontend/options/parsed_launch.h"
#include "tests/tools/program_test.h"
#include "tools/analysis/observed_run.h"

namespace gcnsim::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Recording : public ProgramTest {
 protected:
  // More groups than two CUs hold at once, so that slots are used again.
  static inline const std::string kReduction = "run reduction.toml --global 6144 --arg n=24576 --set cus=2";

  nlohmann::json trace(const std::string& command) const {
    json(command + " --trace 'a trace é.json'");
    return nlohmann::json::parse(read("a trace é.json"));
  }
};

TEST_F(Recording, TimelineShowsWhoIssuesAndWhyTheRestWait) {
  write("kernel.s", "s_barrier\n v_sqrt_f32 v0, v0\n v_mov_b32 v0, 0\n s_endpgm");
  const std::string command = "run kernel.s --global 320 --local 320";
  const int cycles = json(command)["cycles"];
  const std::string text = gcnsim(fmt::format("{} --timeline --from {}", command, cycles - 100)).out;
  // Waves 0 and 4 share a SIMD and leave the barrier together. The root takes four turns, and the older wave goes
  // first.
  EXPECT_THAT(text, ContainsRegex("\n   0    0     0  f*B[|]*V===VE +00000c s_endpgm\n"));
  EXPECT_THAT(text, ContainsRegex("\n   0    1     4  f*B[|]*vvvvvV===VE +00000c s_endpgm\n"));
  EXPECT_THAT(text, ContainsRegex("\n   1    0     1  f*B[|]*V===VE "));
  EXPECT_THAT(text, HasSubstr("v VALU busy"));

  // The launch ends with wave 4's last six turns. A window that opens within its root must not show it issue again.
  EXPECT_THAT(gcnsim(fmt::format("{} --timeline --from {}", command, cycles - 20)).out, HasSubstr("   4  ===VE "));
  // The dispatch latency is 128 cycles, or 32 turns.
  EXPECT_THAT(gcnsim(command + " --timeline").out, HasSubstr("   0    0     0  " + std::string(32, '_') + 'f'));
  EXPECT_THAT(gcnsim(command + " --timeline --cu 7").out, HasSubstr("CU 7 holds no wave"));
}

TEST_F(Recording, TraceOfAWholeLaunchHoldsEveryWaveCycleWithoutOverlap) {
  const nlohmann::json run = json(kReduction + " --warm");
  const nlohmann::json whole = trace(kReduction + " --warm --cu 0,1 --cycles 100000000");
  EXPECT_EQ(whole["otherData"]["end"], run["cycles"]);

  struct Thread {
    std::int64_t wave_end = 0;
    std::int64_t filled_to = 0;
  };
  std::map<int, Thread> threads;
  std::map<std::string, std::int64_t> counts;
  std::map<std::string, std::int64_t> cycles;
  for (const nlohmann::json& event : whole["traceEvents"]) {
    if (event["ph"] != "X") continue;
    Thread& thread = threads[event["tid"]];
    const std::int64_t start = event["ts"];
    const std::int64_t length = event["dur"];
    ++counts[event["cat"]];
    cycles[event["cat"]] += length;
    if (event["cat"] == "wave") {
      ASSERT_EQ(thread.filled_to, thread.wave_end);
      ASSERT_GE(start, thread.wave_end);
      thread = {.wave_end = start + length, .filled_to = start};
    } else {
      ASSERT_EQ(start, thread.filled_to);
      thread.filled_to += length;
    }
    if (event["name"] == "memory wait") {
      ASSERT_THAT(event["args"]["awaits"].get<std::string>(), HasSubstr(" global_"));
    }
  }
  EXPECT_EQ(counts["wave"], 6144 / 64);
  EXPECT_EQ(counts["issue"], run["instructions"]);
  EXPECT_EQ(cycles["wave"], run["wave_cycles"]);
  EXPECT_EQ(cycles["issue"], run["stalls"]["issue"]);
  EXPECT_EQ(cycles["issue"] + cycles["stall"], run["wave_cycles"]);
}

TEST_F(Recording, TraceKeepsToItsWindowAndCus) {
  const int half = json(kReduction)["cycles"].get<int>() / 2;
  const nlohmann::json part = trace(kReduction + " --cu 1 --from 50% --cycles 300");
  EXPECT_EQ(part["traceEvents"][0]["args"]["name"], "CU 1");
  std::set<int> processes;
  std::set<int> times;
  for (const nlohmann::json& event : part["traceEvents"]) {
    processes.insert(event["pid"].get<int>());
    if (event["ph"] == "X") times.insert({event["ts"].get<int>(), event["ts"].get<int>() + event["dur"].get<int>()});
  }
  EXPECT_EQ(processes.size(), 1U);
  ASSERT_FALSE(times.empty());
  EXPECT_EQ(*times.begin(), half);
  EXPECT_EQ(*times.rbegin(), half + 300);
}

TEST_F(Recording, EndsEarlyAndWithoutGapsRatherThanOutgrowItsBound) {
  frontend::ParsedLaunch spec = frontend::open_launch(GCNSIM_WORKLOADS "/reduction.toml");
  frontend::set_option(spec, "global", "6144");
  frontend::set_option(spec, "arg", "n=24576");
  frontend::set_option(spec, "set", "cus=2");
  const sim::Device device = frontend::launch_device(spec);
  const frontend::Build build = frontend::launch_build(spec, *device.target);
  const tools::Window window{.start = 100, .cycles = 1'000'000, .most_stretches = 2000};
  const tools::Recording recording =
      tools::observe_launches({{&spec, build}}, device, {.window = window}).recording.value();

  EXPECT_TRUE(recording.cut_short);
  std::size_t stretches = 0;
  for (const tools::RecordedWave& wave : recording.waves) {
    sim::Cycle filled_to = std::max(wave.start, window.start);
    for (const tools::Stretch& stretch : wave.stretches)
      ASSERT_EQ(std::exchange(filled_to, stretch.end()), stretch.start);
    EXPECT_EQ(filled_to, std::min(wave.end, recording.end));
    stretches += wave.stretches.size();
  }
  EXPECT_LE(stretches, window.most_stretches);
  EXPECT_GE(stretches, window.most_stretches / 4);
}

TEST_F(Recording, RefusesABadWindowAndKeepsTheOldTrace) {
  write("old.json", "old");
  const std::string command = "run " + kSmallGemm;
  const std::string tracing = command + " --trace old.json ";
  expect_failure(2, tracing + "--cu 1", {"no CU 1", "0 to 0"});
  expect_failure(2, tracing + "--cu first", {"--cu", "'first'"});
  expect_failure(2, tracing + "--cycles 0", {"--cycles", "from 1 to", "'0'"});
  for (const char* start : {"-1", "100%", "nan%", "soon"})
    expect_failure(2, tracing + "--from=" + start, {"--from", start});
  expect_failure(2, tracing + "--from 9223372036854775807", {"past the end of the launch"});
  EXPECT_EQ(read("old.json"), "old");

  expect_failure(2, command + " --from 5", {"--from needs --timeline or --trace"});
  expect_failure(2, command + " --timeline --json", {"--timeline", "--trace"});
  expect_failure(2, command + " --trace missing/new.json", {"--trace: cannot write to missing"});
}

}  // namespace
}  // namespace gcnsim::test
