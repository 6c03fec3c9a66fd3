#include "sim/gpu/gpu.h"

#include <algorithm>
#include <utility>

#include "sim/check/checker.h"
#include "sim/gpu/ready_job.h"
#include "sim/memory/l2_cache.h"
#include "sim/modes/functional_rounds.h"
#include "sim/modes/functional_run.h"
#include "sim/modes/timed_run.h"
#include "sim/sampling/rough_load.h"
#include "sim/sampling/sampler.h"
#include "sim/threads/host_threads.h"

namespace gcnsim::sim {

Gpu::Gpu(Device device)
    : device_(std::move(device)),
      sampler_(std::make_unique<Sampler>()),
      issue_tables_(std::make_unique<IssueTables>()) {
  validate(device_);
  gds_.resize(static_cast<std::size_t>(device_.gds_kib) * 1024);
}

Gpu::~Gpu() = default;

isa::Address Gpu::reserve(Scratch& scratch, std::uint64_t bytes) {
  if (scratch.address == 0 || bytes > scratch.bytes) {
    if (scratch.address != 0) memory_.release(std::exchange(scratch.address, 0));
    scratch = {
        memory_.allocate(
            {.name = "scratch", .bytes = std::max<std::uint64_t>(bytes, 1), .contents = isa::Contents::kScratch}),
        bytes};
  }
  return scratch.address;
}

template <typename Run>
Statistics Gpu::finish(Run& run, const Job& job) {
  while (!run.done()) {
    run.resume();
    job.report(run.finished_groups(), job.setup.group_count());
  }
  clock_ = run.now();
  return run.statistics();
}

template <typename Work>
auto Gpu::with_job(const Launch& launch, const RunOptions& options, Work work) {
  const ReadyJob ready(*this, launch, options, scratch_);
  next_start();
  return work(ready.job());
}

// Every launch starts on the first SIMD's turn, so that its time does not depend on those before it.
Cycle Gpu::next_start() { return clock_ = round_up<Cycle>(clock_, device_.cu_simds); }

std::unique_ptr<L2Cache> Gpu::take_l2() {
  return l2_ != nullptr ? std::move(l2_) : std::make_unique<L2Cache>(device_, memory_);
}

void Gpu::return_l2(std::unique_ptr<L2Cache> l2) {
  l2->drop_host_lines();
  l2_ = std::move(l2);
}

const std::vector<isa::Address>& Gpu::written_buffers() const { return sampler_->written_buffers(); }

Mode Gpu::choose_mode(const Launch& launch, const RunOptions& options) {
  const auto is_worth_sampling = [this](const Job& job) { return sampler_->is_worthwhile(job); };
  return with_job(launch, options, is_worth_sampling) ? Mode::kSampled : Mode::kTimed;
}

std::vector<double> Gpu::rough_loads(const Launch& launch, const RunOptions& options) {
  return with_job(launch, options, [&](const Job& job) {
    return sampler_->refusal(job) ? std::vector<double>() : sim::rough_loads(job);
  });
}

CheckReport Gpu::check(const Launch& launch, const RunOptions& options, Author author) {
  return with_job(launch, options,
                  [&](const Job& job) { return check_job(job, author, reserve(check_scratch_, scratch_.bytes)); });
}

std::optional<DataDependence> Gpu::find_data_dependence(const Launch& launch,
                                                        const std::function<bool()>& change_data) {
  return with_job(launch, {.mode = Mode::kFunctional},
                  [&](const Job& job) { return sim::find_data_dependence(job, change_data); });
}

GroupSample Gpu::sample_groups(const Launch& launch) {
  return with_job(launch, {.mode = Mode::kFunctional}, sim::sample_groups);
}

bool Gpu::run_groups(const Launch& launch, std::vector<std::uint64_t> groups) {
  return with_job(launch, {.mode = Mode::kFunctional}, [&](const Job& job) {
    const WaveSetup some = job.setup.only(std::move(groups));
    FunctionalRun run(job.part(some, device_), clock_);
    run.take_long_turns();
    finish(run, job);
    return !run.has_preempted();
  });
}

Statistics Gpu::run(const Launch& launch, const RunOptions& options) {
  return with_job(launch, options, [&](const Job& job) {
    if (options.mode == Mode::kFunctional) return run_functionally(job);
    // A launch that is abandoned takes the L2 with it, whose queues would otherwise hold up the next.
    std::unique_ptr<L2Cache> l2 = take_l2();
    Statistics statistics = options.mode == Mode::kTimed ? run_timed(job, *l2) : run_sampled(job, *l2);
    return_l2(std::move(l2));
    return statistics;
  });
}

std::optional<ThreadPlan> Gpu::plan_threads(const Job& job) const {
  if (one_thread_kernels_.contains(job.launch.code_base + job.launch.entry_offset)) return std::nullopt;
  return sim::plan_threads(job);
}

Statistics Gpu::run_functionally(const Job& job) {
  FunctionalRun run(job, clock_);
  if (!has_independent_groups(job)) return finish(run, job);
  run.keep_groups_apart();
  if (std::optional<ThreadPlan> plan = plan_threads(job)) {
    with_threads(job.options.threads, [&] { run.start_after(run_in_rounds(job, std::move(*plan))); });
    if (!run.done()) one_thread_kernels_.insert(job.launch.code_base + job.launch.entry_offset);
  }
  return finish(run, job);
}

std::optional<Statistics> Gpu::time_with_a_crew(const Job& job, L2Cache& l2, ThreadPlan plan) {
  const std::optional<L2Cache> as_found = l2.is_unused() ? std::nullopt : std::optional(l2);
  std::optional<Statistics> statistics;
  try {
    isa::AddressSpace::Trial trial(memory_, isa::AddressSpace::Trial::Scratch::kUndone);
    Crew crew(job, plan.threads, members_for_timing(device_, plan.threads), std::move(plan.watched));
    try {
      TimedRun run(job, l2, clock_, issue_tables_->of(device_, job.launch.program), &crew);
      with_threads(job.options.threads, [&] { statistics = finish(run, job); });
    } catch (const Fault&) {
      // The watchdog's verdict took long to reach, and stands unless the threads have clashed.
      crew.require_no_clash();
      trial.keep();
      throw;
    }
    trial.keep();
  } catch (const isa::NeedsOneThread&) {
    l2 = as_found ? *as_found : L2Cache(device_, memory_);
    one_thread_kernels_.insert(job.launch.code_base + job.launch.entry_offset);
  }
  return statistics;
}

Statistics Gpu::run_timed(const Job& job, L2Cache& l2) {
  std::optional<ThreadPlan> plan =
      job.options.threads > 1 && has_independent_groups(job) ? plan_threads(job) : std::nullopt;
  std::optional<Statistics> timed = plan ? time_with_a_crew(job, l2, std::move(*plan)) : std::nullopt;
  if (!timed) {
    TimedRun run(job, l2, clock_, issue_tables_->of(device_, job.launch.program));
    timed = finish(run, job);
  }
  Statistics& statistics = *timed;
  // Whoever waited this long should learn that no sample would have done.
  if (statistics.instructions > kWorthSampling) statistics.sampling = sampler_->refusal(job);
  return statistics;
}

Statistics Gpu::run_sampled(const Job& job, L2Cache& l2) {
  Statistics estimate = sampler_->estimate(job, l2, clock_);
  if (estimate.is_estimate()) {
    clock_ += estimate.cycles;
    return estimate;
  }
  Statistics statistics = run_timed(job, l2);
  statistics.sampling = estimate.sampling;
  return statistics;
}

}  // namespace gcnsim::sim
