#include "tools/analysis/program_summary.h"

#include <algorithm>
#include <tuple>

namespace gcnsim::tools {
namespace {

using frontend::Report;

void add_statistics(sim::Statistics& sum, const sim::Statistics& launch) {
  sum.cycles += launch.cycles;
  sum.instructions += launch.instructions;
  sum.wave_cycles += launch.wave_cycles;
  std::ranges::transform(sum.stalls, launch.stalls, sum.stalls.begin(), std::plus());
  for (const sim::Counter& counter : sim::counters()) counter.in(sum.counters) += counter.in(launch.counters);
}

// Instructions decide where nothing was timed.
template <typename Work>
auto length_of(const Work& work) {
  return std::pair(work.seconds, work.statistics.instructions);
}

// Returns whether it replaced `longest`.
bool keep_if_longer(KernelTally::Launch& longest, const KernelTally::Launch& launch) {
  const bool is_longer = longest.occurrence == 0 || length_of(launch) > length_of(longest);
  if (is_longer) longest = launch;
  return is_longer;
}

}  // namespace

const KernelTally::Bound* KernelTally::main_bound() const {
  const auto most = std::ranges::max_element(bounds, {}, [](const auto& entry) { return entry.second.seconds; });
  return most != bounds.end() ? &most->second : nullptr;
}

bool ProgramSummary::Variant::operator<(const Variant& other) const {
  const auto order = [](const Variant& variant) {
    const auto& [vgprs, agprs, sgprs, spilled_vgprs, spilled_sgprs, scratch_bytes, demand] = variant.shape;
    return std::tie(variant.name, variant.device, demand.group_items, vgprs, agprs, sgprs, spilled_vgprs, spilled_sgprs,
                    scratch_bytes, demand.lds_bytes, demand.vgprs, demand.sgprs);
  };
  return order(*this) < order(other);
}

ProgramSummary::ProgramSummary(frontend::SessionOptions options)
    : options_(std::move(options)), settings_(options_.settings()) {}

void ProgramSummary::add(const Report& report) {
  if (report.figures.event == Report::Event::kSaved) {
    if (++saved_ <= kMostListedFiles) files_.push_back({report.capture.file});
  } else if (report.figures.event != Report::Event::kRefused) {
    add_launch(report);
    add_capture(report);
  } else if (!refusal_) {
    refusal_ = report.text;
    idle_device_ = &device_named(report.device);
  }
}

const sim::Device& ProgramSummary::device_named(const std::string& name) {
  if (name == settings_.device_name) return settings_.device.device;
  if (!devices_.contains(name)) devices_.emplace(name, options_.settings(name).device.device);
  return devices_.at(name);
}

KernelTally& ProgramSummary::tally_for(const Report& report) {
  const frontend::KernelShape& shape = report.figures.shape;
  const auto [entry, is_new] = tallies_.try_emplace({report.device, report.kernel, shape});
  if (is_new) {
    const sim::Device& device = device_named(report.device);
    entry->second = {.name = report.kernel,
                     .shape = shape,
                     .device = &device,
                     .footprint = sim::footprint(device, shape.demand),
                     .occupancy = sim::occupancy(device, shape.demand)};
  }
  return entry->second;
}

void ProgramSummary::add_launch(const Report& report) {
  const KernelTally::Launch& launch = report.figures;
  KernelTally& tally = tally_for(report);
  ++tally.launches;
  keep_if_longer(tally.longest, launch);
  if (launch.event == Report::Event::kFaulted) {
    if (tally.faults++ == 0) tally.first_fault = report.text;
    return;
  }
  if (launch.has_overlapped) ++tally.overlapped;
  if (launch.statistics.is_estimate()) ++tally.estimates;
  if (!report.text.empty() && tally.overruns++ == 0) tally.first_overrun = report.text;
  if (!report.capture.file.empty() && keep_if_longer(tally.longest_saved, launch))
    tally.longest_saved_file = report.capture.file;
  tally.seconds += launch.seconds;
  add_statistics(tally.statistics, launch.statistics);
  if (!is_timed()) return;
  KernelTally::Bound& bound = tally.bounds[diagnose(as_run(tally, launch)).cause];
  bound.seconds += launch.seconds;
  ++bound.launches;
  keep_if_longer(bound.longest, launch);
}

void ProgramSummary::add_capture(const Report& report) {
  const frontend::CaptureResult& capture = report.capture;
  if (!capture.skip_reason.empty()) ++skipped_[capture.skip_reason][report.kernel];
  if (capture.output_hash.empty()) return;
  if (const auto listed = std::ranges::find(files_, capture.file, &SavedFile::name); listed != files_.end())
    listed->output_hash = capture.output_hash;
}

frontend::RunResult ProgramSummary::as_run(const KernelTally& kernel, const KernelTally::Launch& launch) const {
  const frontend::KernelShape& shape = launch.shape;
  const frontend::KernelTraits& traits = launch.traits;
  return {.build = {.kernel = {.dialect = traits.dialect,
                               .code_bytes = traits.code_bytes,
                               .vgprs = shape.vgprs,
                               .agprs = shape.agprs,
                               .agpr_file = kernel.device->target->registers.agprs,
                               .sgprs = shape.sgprs,
                               .spilled_vgprs = shape.spilled_vgprs,
                               .spilled_sgprs = shape.spilled_sgprs,
                               .scratch_bytes = shape.scratch_bytes,
                               .max_group_items = traits.max_group_items,
                               .required_group = traits.requires_group ? std::optional(launch.local) : std::nullopt},
                    .budget = settings_.budget},
          .has_callees = traits.has_callees,
          .device = *kernel.device,
          .mode = settings_.run.mode,
          .global = launch.global,
          .local = launch.local,
          .groups = sim::Launch{.global = launch.global, .local = launch.local}.group_count(),
          .demand = shape.demand,
          .footprint = kernel.footprint,
          .occupancy = kernel.occupancy,
          .statistics = launch.statistics};
}

std::vector<const KernelTally*> ProgramSummary::kernels() const {
  std::vector<const KernelTally*> kernels;
  kernels.reserve(tallies_.size());
  for (const auto& [variant, tally] : tallies_) kernels.push_back(&tally);
  std::ranges::stable_sort(kernels, std::greater(), [](const KernelTally* tally) { return length_of(*tally); });
  return kernels;
}

std::vector<const sim::Device*> ProgramSummary::devices() const {
  std::vector<const sim::Device*> devices;
  for (const KernelTally* tally : kernels())
    if (std::ranges::count(devices, tally->device) == 0) devices.push_back(tally->device);
  return devices.empty() ? std::vector{idle_device_} : devices;
}

std::uint64_t ProgramSummary::launches() const {
  std::uint64_t sum = 0;
  for (const auto& [variant, tally] : tallies_) sum += tally.launches;
  return sum;
}

double ProgramSummary::seconds() const {
  double sum = 0;
  for (const auto& [variant, tally] : tallies_) sum += tally.seconds;
  return sum;
}

}  // namespace gcnsim::tools
