#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "isa/memory/address_space.h"
#include "sim/check/data_dependence.h"
#include "sim/check/report.h"
#include "sim/device/device.h"
#include "sim/launch/launch.h"
#include "sim/launch/run_options.h"
#include "sim/launch/statistics.h"
#include "sim/sampling/group_sample.h"

namespace gcnsim::sim {

class IssueTables;
class L2Cache;
class Sampler;
struct Job;
struct ThreadPlan;

// A simulated device. Its memory, L2 and clock last from one launch to the next. Two Gpus share
// nothing, so each may run on its own thread.
class Gpu {
 public:
  // Throws InputError for an impossible device.
  explicit Gpu(Device device);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const Device& device() const { return device_; }
  isa::AddressSpace& memory() { return memory_; }

  // Throws InputError if the launch cannot start, and Fault if the kernel faults or hangs.
  Statistics run(const Launch& launch, const RunOptions& options = {});

  // The buffers that the latest launch in kSampled mode stores to, unless its groups communicate.
  const std::vector<isa::Address>& written_buffers() const;

  // kSampled if timing all of the launch would take more than a few seconds, judged by the instructions that
  // some of its groups execute, or else kTimed. It leaves memory as it was.
  Mode choose_mode(const Launch& launch, const RunOptions& options = {});

  // See sim/sampling/rough_load.h. Throws as run() does.
  std::vector<double> rough_loads(const Launch& launch, const RunOptions& options = {});

  // Runs the launch to find code that is wrong but happens to work here; in kSampled mode, only some of its groups. It
  // leaves memory as it was. Throws as run() does.
  CheckReport check(const Launch& launch, const RunOptions& options = {}, Author author = Author::kCompiler);

  // Whether other data would change the launch's addresses or loops; see data_dependence.h. Throws InputError as run()
  // does.
  std::optional<DataDependence> find_data_dependence(const Launch& launch, const std::function<bool()>& change_data);

  // See sim/sampling/group_sample.h. Throws InputError as run() does.
  GroupSample sample_groups(const Launch& launch);
  // Runs only these groups, without timing. Returns whether the order of their accesses followed from the kernel's
  // barriers alone, and not from its length. Throws as run() does.
  bool run_groups(const Launch& launch, std::vector<std::uint64_t> groups);

 private:
  friend class Overlap;
  friend class ReadyJob;

  struct Scratch {
    isa::Address address = 0;
    std::uint64_t bytes = 0;
  };

  template <typename Work>
  auto with_job(const Launch& launch, const RunOptions& options, Work work);
  template <typename Run>
  Statistics finish(Run& run, const Job& job);
  Statistics run_functionally(const Job& job);
  Statistics run_timed(const Job& job, L2Cache& l2);
  // Gives nothing, and leaves the device as it was, if the launch turns out to need one thread.
  std::optional<Statistics> time_with_a_crew(const Job& job, L2Cache& l2, ThreadPlan plan);
  std::optional<ThreadPlan> plan_threads(const Job& job) const;
  Statistics run_sampled(const Job& job, L2Cache& l2);
  Cycle next_start();
  std::unique_ptr<L2Cache> take_l2();
  void return_l2(std::unique_ptr<L2Cache> l2);
  isa::Address reserve(Scratch& scratch, std::uint64_t bytes);

  Device device_;
  isa::AddressSpace memory_;
  std::vector<std::byte> gds_;
  std::unique_ptr<L2Cache> l2_;
  std::unique_ptr<Sampler> sampler_;
  std::unique_ptr<IssueTables> issue_tables_;
  std::set<isa::Address> one_thread_kernels_;  // by entry: those whose groups have clashed, and probably would again
  Cycle clock_ = 0;
  Scratch scratch_;
  Scratch check_scratch_;
  std::deque<Scratch> overlap_scratch_;
};

}  // namespace gcnsim::sim
