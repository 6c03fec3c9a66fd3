// How much a second thread speeds up one launch, and whether any number of them gives the same result.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>

#include "frontend/launch/bound_launch.h"
#include "frontend/support/stopwatch.h"
#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/cli/progress.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

constexpr int kRounds = 7;

class Subject {
 public:
  Subject(const std::string& workload, sim::Mode mode)
      : spec_(open_workload(workload, kLargestDevice)),
        device_(frontend::launch_device(spec_)),
        build_(frontend::launch_build(spec_, *device_.target)) {
    spec_.run.mode = mode;
  }

  frontend::RunResult run(int threads, double* shared_seconds = nullptr) const {
    return frontend::run_launch(spec_, build_, device_, {.threads = threads, .shared_seconds = shared_seconds});
  }

  void require_same_results() const {
    const frontend::RunResult expected = run(1);
    for (const int threads : {2, 3, 16}) {
      const frontend::RunResult actual = run(threads);
      if (actual.statistics != expected.statistics || actual.output_hash != expected.output_hash)
        throw std::runtime_error(fmt::format("{} differs on {} threads", build_.kernel.name, threads));
    }
  }

 private:
  frontend::ParsedLaunch spec_;
  sim::Device device_;
  frontend::Build build_;
};

struct Scaling {
  double speed_up;
  double host_speed_up;  // of two separate launches at once, which is the most that the host allows
  double serial_share;   // of the time on one thread
};

template <typename Work>
double seconds_of(Work work) {
  const frontend::Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

// The host's speed drifts, so each ratio is of neighbouring runs, and the median is taken.
Scaling measure(const Subject& subject) {
  std::vector<double> speed_ups;
  std::vector<double> host_speed_ups;
  std::vector<double> serial_shares;
  for (int run = 0; run < kRounds; ++run) {
    double shared = 0;
    const double two = seconds_of([&] { subject.run(2, &shared); });
    const double one = seconds_of([&] { subject.run(1); });
    const double pair = seconds_of([&] {
      std::future<void> other = std::async(std::launch::async, [&] { subject.run(1); });
      subject.run(1);
      other.get();
    });
    speed_ups.push_back(one / two);
    host_speed_ups.push_back(2 * one / pair);
    serial_shares.push_back((two - shared) / one);
  }
  return {median(speed_ups), median(host_speed_ups), median(serial_shares)};
}

Scaling mean_of(const std::vector<Scaling>& all) {
  const auto mean = [&](double Scaling::* figure) {
    std::vector<double> values(all.size());
    std::ranges::transform(all, values.begin(), figure);
    return geometric_mean(values);
  };
  return {mean(&Scaling::speed_up), mean(&Scaling::host_speed_up), mean(&Scaling::serial_share)};
}

std::string projection(std::string_view mode, double serial_share) {
  const auto on = [&](int cores) { return 1 / (serial_share + (1 - serial_share) / cores); };
  return paragraph(fmt::format("A projection by Amdahl's law, {}: at most {:.1f} times on 16 cores, and {:.1f} on 64.",
                               mode, on(16), on(64)));
}

// These launches are long, so one run of each is enough.
std::string sampled_speed_up(WorkloadNames names) {
  std::vector<double> speed_ups;
  for (const std::string& name : names) {
    const Subject subject("large/" + name, sim::Mode::kSampled);
    subject.require_same_results();
    const double one = seconds_of([&] { subject.run(1); });
    speed_ups.push_back(one / seconds_of([&] { subject.run(2); }));
  }
  return paragraph(
      fmt::format("Sampled, their large forms are {:.2f} times as fast on two threads.", geometric_mean(speed_ups)));
}

}  // namespace

std::string bench_threads(WorkloadNames names) {
  using enum Table::Align;
  Table table({{"workload"},
               {"timed", kRight},
               {"host's limit", kRight},
               {"serial", kRight},
               {"functional", kRight},
               {"host's limit", kRight},
               {"serial", kRight}});
  const auto add_row = [&](const std::string& name, const Scaling& timed, const Scaling& functional) {
    const auto times = [](double ratio) { return fmt::format("{:.2f}x", ratio); };
    const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
    table.add({name, times(timed.speed_up), times(timed.host_speed_up), percent(timed.serial_share),
               times(functional.speed_up), times(functional.host_speed_up), percent(functional.serial_share)});
  };
  std::vector<Scaling> timed;
  std::vector<Scaling> functional;
  Progress progress;
  for (const std::string& name : names) {
    progress.report("Measuring", static_cast<double>(timed.size()) / static_cast<double>(names.size()));
    for (const sim::Mode mode : {sim::Mode::kTimed, sim::Mode::kFunctional}) {
      const Subject subject(name, mode);
      (mode == sim::Mode::kTimed ? timed : functional).push_back(measure(subject));
      subject.require_same_results();
    }
    add_row(name, timed.back(), functional.back());
  }
  add_row("geometric mean", mean_of(timed), mean_of(functional));
  return fmt::format(
             "One launch on two threads against one, on {}. Each gave the same result on 1, 2, 3 and 16.\n\n{}\n",
             kLargestDevice, table.text()) +
         projection("timed", mean_of(timed).serial_share) + projection("functional", mean_of(functional).serial_share) +
         sampled_speed_up(names);
}

}  // namespace gcnsim::tools
