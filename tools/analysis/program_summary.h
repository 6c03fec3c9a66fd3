#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/launch/run_result.h"
#include "frontend/runtime/session/report.h"
#include "frontend/runtime/session/settings.h"
#include "tools/analysis/diagnosis.h"

namespace gcnsim::tools {

// The sums over the launches of one kernel, in one shape and on one device.
struct KernelTally {
  using Launch = frontend::Report::Figures;

  // The launches that have the same diagnosis. Each is diagnosed alone, since a sum of small grids would look like a
  // large one.
  struct Bound {
    double seconds = 0;
    std::uint64_t launches = 0;
    Launch longest;
  };

  std::string name;
  frontend::KernelShape shape;
  const sim::Device* device = nullptr;
  sim::Footprint footprint{};
  sim::Occupancy occupancy;

  std::uint64_t launches = 0;    // with those that faulted
  std::uint64_t estimates = 0;   // sampled launches, whose results are incomplete
  std::uint64_t overlapped = 0;  // those that shared the device with another
  std::uint64_t faults = 0;
  std::string first_fault;
  std::uint64_t overruns = 0;  // launches that reached into a buffer's padding
  std::string first_overrun;
  double seconds = 0;
  sim::Statistics statistics;

  std::map<Cause, Bound> bounds;  // empty if nothing was timed
  Launch longest;
  Launch longest_saved;
  std::string longest_saved_file;  // empty if none that ran was captured

  // The one that took the most time, or null.
  const Bound* main_bound() const;
};

// Totals of what a program ran. Its size depends on the number of kernels, not of launches.
class ProgramSummary {
 public:
  static constexpr std::size_t kMostListedFiles = 1000;

  struct SavedFile {
    std::string name;
    std::string output_hash;  // empty if it is not known
  };
  // Launches that were not captured, by reason and then by kernel.
  using Skips = std::map<std::string, std::map<std::string, std::uint64_t>>;

  // Throws InputError if the options are bad.
  explicit ProgramSummary(frontend::SessionOptions options);
  ProgramSummary(const ProgramSummary&) = delete;
  ProgramSummary& operator=(const ProgramSummary&) = delete;

  void add(const frontend::Report& report);

  const frontend::SessionOptions& options() const { return options_; }
  const frontend::SessionSettings& settings() const { return settings_; }
  bool is_timed() const { return settings_.run.mode != sim::Mode::kFunctional; }

  // The longest-running first.
  std::vector<const KernelTally*> kernels() const;
  // Those that ran the kernels, in the same order; if none ran, the one that would have.
  std::vector<const sim::Device*> devices() const;
  std::uint64_t launches() const;
  double seconds() const;
  // One of a kernel's launches as `gcnsim run` would have it, with as much as a diagnosis reads.
  frontend::RunResult as_run(const KernelTally& kernel, const KernelTally::Launch& launch) const;

  // The first reason why a program's kernels could not be run.
  const std::optional<std::string>& refusal() const { return refusal_; }

  std::uint64_t saved() const { return saved_; }
  const std::vector<SavedFile>& first_saved_files() const { return files_; }
  const Skips& skipped() const { return skipped_; }

 private:
  struct Variant {
    std::string device;
    std::string name;
    frontend::KernelShape shape;

    bool operator<(const Variant& other) const;
  };

  const sim::Device& device_named(const std::string& name);
  KernelTally& tally_for(const frontend::Report& report);
  void add_launch(const frontend::Report& report);
  void add_capture(const frontend::Report& report);

  frontend::SessionOptions options_;
  frontend::SessionSettings settings_;
  std::map<std::string, sim::Device> devices_;
  const sim::Device* idle_device_ = &settings_.device.device;
  std::map<Variant, KernelTally> tallies_;
  std::optional<std::string> refusal_;
  std::uint64_t saved_ = 0;
  std::vector<SavedFile> files_;
  Skips skipped_;
};

}  // namespace gcnsim::tools
