#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tools/views/observations.h"

namespace gcnsim::tools {
namespace {

using TraceEvent = nlohmann::ordered_json;

std::string compact(const TraceEvent& event) {
  return event.dump(-1, ' ', false, TraceEvent::error_handler_t::replace);
}

// A CU is a process, and each wave that a SIMD holds at once has a thread. Perfetto hides the number 0.
class TraceWriter {
 public:
  explicit TraceWriter(const ObservedRun& observed) : observed_(observed), recording_(observed.recording.value()) {}

  void add_cu(int cu) {
    process_ = cu + 1;
    rows_free_at_.clear();
    add({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", fmt::format("CU {}", cu)}}}});
    std::map<sim::Cycle, int> changes{{recording_.start, 0}};
    for (const RecordedWave& wave : recording_.waves) {
      if (wave.cu != cu) continue;
      add_wave(wave);
      ++changes[std::max(wave.start, recording_.start)];
      if (wave.end <= recording_.end) --changes[wave.end];
    }
    int resident = 0;
    for (const auto& [time, change] : changes) {
      resident += change;
      add({{"ph", "C"}, {"name", "resident"}, {"ts", time}, {"args", {{"waves", resident}}}});
    }
  }

  const std::string& events() const { return events_; }

 private:
  void add(TraceEvent event) {
    event["pid"] = process_;
    events_ += (events_.empty() ? "" : ",\n") + compact(event);
  }

  void add_slice(int thread, std::string_view category, std::string_view name, sim::Cycle start, sim::Cycle end,
                 TraceEvent args) {
    add({{"ph", "X"},
         {"cat", category},
         {"name", name},
         {"ts", start},
         {"dur", end - start},
         {"args", std::move(args)},
         {"tid", thread}});
  }

  // Picks a free row. The wave's slot will not do: the next wave may take it early, and slices must not overlap.
  int thread_for(const RecordedWave& wave) {
    constexpr int kThreadsPerCu = 10'000;
    constexpr int kThreadsPerSimd = 100;
    std::vector<sim::Cycle>& free_at = rows_free_at_[wave.simd];
    const auto row =
        std::ranges::find_if(free_at, [&](sim::Cycle time) { return time <= wave.start; }) - free_at.begin();
    const int thread = process_ * kThreadsPerCu + wave.simd * kThreadsPerSimd + static_cast<int>(row);
    if (row == std::ssize(free_at)) {
      free_at.emplace_back();
      const std::string name = fmt::format("SIMD {} row {:02}", wave.simd, row);
      add({{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", name}}}, {"tid", thread}});
    }
    free_at[row] = wave.end;
    return thread;
  }

  void add_wave(const RecordedWave& wave) {
    const int thread = thread_for(wave);
    const Profile& profile = observed_.profile_of(wave.launch);
    const std::string owner = observed_.run.launches.empty() ? "" : " of " + observed_.kernel_of(wave.launch);
    add_slice(
        thread, "wave", fmt::format("wave {}{}", wave.number, owner), std::max(wave.start, recording_.start),
        std::min(wave.end, recording_.end),
        {{"group", wave.group}, {"index_in_group", wave.index_in_group}, {"slot", wave.slot}, {"launch", wave.launch}});
    for (const Stretch& stretch : wave.stretches) {
      const ListedInstruction& code = profile.instructions[stretch.instruction].code;
      TraceEvent args{{"at", quote(code)}};
      if (code.source) args["source"] = fmt::format("{}:{}", code.source->file, code.source->line);
      if (stretch.awaited) args["awaits"] = quote(profile.instructions[*stretch.awaited].code);
      const bool issues = stretch.reason == sim::Stall::kIssue;
      const std::string_view name = issues ? std::string_view(code.text).substr(0, code.text.find(' '))
                                           : sim::stall_reasons()[static_cast<std::size_t>(stretch.reason)].label;
      add_slice(thread, issues ? "issue" : "stall", name, stretch.start, stretch.end(), std::move(args));
    }
  }

  static std::string quote(const ListedInstruction& code) { return fmt::format("{:06x} {}", code.offset, code.text); }

  const ObservedRun& observed_;
  const Recording& recording_;
  int process_ = 0;
  std::map<int, std::vector<sim::Cycle>> rows_free_at_;  // by SIMD
  std::string events_;
};

}  // namespace

std::string chrome_trace(const ObservedRun& observed) {
  constexpr int kTraceSchema = 1;
  const Recording& recording = observed.recording.value();
  TraceWriter writer(observed);
  for (const int cu : recording.cus) writer.add_cu(cu);
  const TraceEvent about{{"schema", kTraceSchema},
                         {"kernel", observed.run.build.kernel.name},
                         {"device", observed.run.device.name},
                         {"time_unit", "cycle"},
                         {"start", recording.start},
                         {"end", recording.end},
                         {"is_sample", observed.run.statistics.is_estimate()}};
  // Writes the events one by one, since a JSON tree of them all would take ten times the file's size.
  return fmt::format("{{\"otherData\":{},\"traceEvents\":[\n{}\n]}}\n", compact(about), writer.events());
}

}  // namespace gcnsim::tools
