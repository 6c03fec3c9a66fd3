#pragma once

#include "sim/cu/coalescer.h"
#include "sim/cu/lds_banks.h"
#include "sim/cu/wavefront.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// Executes a wave's instructions in batches, ahead of their issue, and leaves a Trace for timing.
//
// A whole GPU's registers are far larger than the host's caches, so it pays to stay with one wave. A batch ends before
// any instruction that communicates with other waves or reads the clock. That instruction starts the next batch, in the
// cycle in which it issues, so timing still decides who wins a lock.
class RunAhead {
 public:
  // Whether other launches run between this one's batches.
  enum class Company : std::uint8_t { kNone, kOthers };

  RunAhead(const Job& job, Company company);

  // Executes at least the wave's next instruction, with the clock at `now`. Throws a Fault with its location.
  [[gnu::noinline]] void execute(Wavefront& wave, Cycle now);

  // From now on, counts each instruction's executions in `tallies`.
  void keep_tallies(std::span<Tally> tallies) { tallies_ = tallies; }

  bool has_faulted() const { return has_faulted_; }
  // In company, where the memory's own record would be of any launch.
  const std::string& first_overrun() const { return first_overrun_; }

 private:
  void tidy_up(isa::Machine& machine);
  template <bool kTallied>
  int execute_batch(isa::Wave& wave, Trace& trace);
  void record_access(const isa::Instruction& instruction, const isa::MemoryAccess& access, Trace& trace, Tally* tally);

  const WaveSetup& setup_;
  bool batches_;
  Company company_;
  bool tidies_up_;  // after each batch, for other launches or for policies that may use floats
  std::uint64_t padding_;
  bool has_faulted_ = false;
  std::string first_overrun_;
  bool has_bank_conflicts_;
  int crossbar_cycles_;
  Coalescer coalescer_;
  LdsBanks banks_;
  std::span<Tally> tallies_;
};

}  // namespace gcnsim::sim
