#include "tools/analysis/observed_run.h"

#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <mutex>
#include <utility>

#include "frontend/launch/bound_launch.h"
#include "tools/analysis/memory_trace.h"
#include "tools/analysis/profiler.h"
#include "tools/analysis/recorder.h"
#include "tools/analysis/residency_meter.h"

namespace gcnsim::tools {
namespace {

// Hands a run's events to the meter and the recorder, with times from the launch's start.
class LaunchObserver final : public sim::Observer {
 public:
  explicit LaunchObserver(std::optional<Window> window) : window_(std::move(window)) {}

  void started(sim::Cycle time) override {
    start_ = time;
    meter_ = {};
    estimated_cycles_.reset();
    if (window_) recorder_.emplace(*window_);
  }

  void reached(sim::Cycle time) override { cycles_ = time - start_; }

  void estimated(std::span<const sim::Residency> launch) override {
    meter_ = {};
    double time = 0;
    int waves = 0;
    for (const sim::Residency& part : launch) {
      const int before = std::exchange(waves, static_cast<int>(std::lround(part.waves)));
      meter_.add(std::llround(time), waves - before);
      time += part.cycles;
    }
    estimated_cycles_ = std::llround(time);
  }

  void arrived(const sim::Arrival& arrival) override {
    sim::Arrival shifted = arrival;
    shifted.time -= start_;
    if (watches(arrival.wave.cu)) recorder_->arrive(shifted);
    const std::scoped_lock lock(meter_mutex_);
    meter_.add(shifted.time, 1);
  }

  void departed(const sim::WaveId& wave, sim::Cycle time) override {
    meter_.add(time - start_, -1);
    if (recorder_) recorder_->depart(wave, time - start_);
  }

  sim::Cycle followed_cycles() const { return cycles_; }

  bool watches(int cu) const override { return window_ && std::ranges::count(window_->cus, cu) != 0; }

  void charged(const sim::Charge& charge) override {
    sim::Charge shifted = charge;
    shifted.start -= start_;
    if (recorder_) recorder_->charge(shifted);
  }

  // `end` is that of all the launches.
  std::pair<Profile, std::optional<Recording>> finish(const frontend::RunResult& run, sim::Cycle end) && {
    Profile profile = profile_code(run.build, tallies());
    profile.cycles = estimated_cycles_.value_or(cycles_);
    profile.resident = meter_.until(profile.cycles);
    profile.followed_cycles = cycles_;
    profile.is_sample = run.statistics.is_estimate();
    std::optional<Recording> recording;
    if (recorder_) recording = std::move(*recorder_).finish(profile, run.footprint, end);
    return {std::move(profile), std::move(recording)};
  }

 private:
  std::optional<Window> window_;
  sim::Cycle start_ = 0;
  sim::Cycle cycles_ = 0;
  std::optional<sim::Cycle> estimated_cycles_;
  std::mutex meter_mutex_;
  ResidencyMeter meter_;
  std::optional<Recorder> recorder_;
};

void check_window(const Window& window, const sim::Device& device) {
  for (const int cu : window.cus) {
    if (cu < 0 || cu >= device.cus) {
      throw InputError(fmt::format("there is no CU {}: those of {} are 0 to {}", cu, device.name, device.cus - 1));
    }
  }
}

}  // namespace

ObservedRun observe_launches(std::vector<frontend::Teammate> team, const sim::Device& device, const Observation& wanted,
                             sim::RunOptions options, const std::vector<frontend::Assignment>& dumps) {
  const bool is_observed = wanted.profile || wanted.window;
  if (team[0].request->run.mode == sim::Mode::kFunctional && (is_observed || !wanted.memory_trace.empty())) {
    throw InputError("a functional run keeps no time, so it has no profile, timeline or trace: use --mode timed");
  }
  if (wanted.window) check_window(*wanted.window, device);
  std::deque<LaunchObserver> observers;
  for (frontend::Teammate& launch : team)
    if (is_observed) launch.observer = &observers.emplace_back(wanted.window);
  MemoryTrace trace;
  if (!wanted.memory_trace.empty()) options.events = &trace;
  if (team.size() == 1) options.observer = team[0].observer;
  ObservedRun observed{team.size() == 1 ? frontend::run_launch(*team[0].request, team[0].build, device, options, dumps)
                                        : frontend::run_together(team, device, options, dumps)};
  if (!wanted.memory_trace.empty()) trace.write(wanted.memory_trace);
  sim::Cycle end = 0;
  for (const LaunchObserver& observer : observers) end = std::max(end, observer.followed_cycles());
  for (std::size_t launch = 0; launch < observers.size(); ++launch) {
    auto [profile, recording] =
        std::move(observers[launch]).finish(launch == 0 ? observed.run : observed.run.launches[launch], end);
    if (launch == 0) {
      observed.profile = std::move(profile);
      observed.recording = std::move(recording);
    } else {
      observed.other_profiles.push_back(std::move(profile));
      if (recording) add_launch(observed.recording.value(), std::move(*recording));
    }
  }
  return observed;
}

}  // namespace gcnsim::tools
