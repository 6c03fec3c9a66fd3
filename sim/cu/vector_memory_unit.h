#pragma once

#include <optional>
#include <vector>

#include "isa/instruction/instruction.h"
#include "sim/cu/trace.h"
#include "sim/memory/bounded_queue.h"
#include "sim/memory/first_level_cache.h"
#include "sim/memory/l2_cache.h"
#include "sim/memory/tlb.h"

namespace gcnsim::sim {

// A CU's address unit and write-through L1. It takes instructions in order, and
// finishes them in order, so a hit or a store waits behind any wave's earlier miss.
class VectorMemoryUnit {
 public:
  VectorMemoryUnit(const Device& device, L2Cache::Port l2, const EventObservers& observers);

  FirstLevelCache& l1() { return l1_; }

  // Takes the record's lines from the trace.
  Service access(isa::Cost cost, const AccessRecord& record, Trace& trace, Cycle now, Counters& counters);
  // An instruction that controls a cache, and moves no data.
  Service control_cache(const isa::Instruction& instruction, bool has_scopes, Cycle now);

  // From now on, appends the lines that loads miss to missed(), which the caller must clear.
  void list_misses() { lists_misses_ = true; }
  std::vector<Line>& missed() { return missed_; }

 private:
  // These return when the line's access is done, and advance `time` if they had to stall.
  Cycle load(Line line, bool bypass, Cycle& time);
  Cycle load_unmerged(Line line, Cycle issued_at, Cycle& time);
  Cycle store(LineAccess access, bool bypass, Cycle& time);
  Cycle atomic(LineAccess access, Cycle& time);
  // How long after `start` the last of the lines is translated.
  Cycle translate(const Trace& trace, int lines, Cycle start);
  void read_ahead(Cycle& time);
  void count_miss(Line line, bool is_absent);
  template <typename Request>
  Cycle send_to_l2(Cycle& time, Request request);

  int l1_latency_;
  int l2_latency_;
  int least_address_cycles_;
  int cycles_per_line_;  // 0 with tag banks, whose conflicts are in the address cycles
  int link_cycles_;      // for a line
  bool free_scratch_;
  bool lists_misses_ = false;
  std::vector<Line> missed_;
  Cycle free_at_ = 0;
  Cycle link_free_at_ = 0;
  Cycle last_return_ = 0;
  BoundedQueue requests_;
  FirstLevelCache l1_;
  std::optional<Tlb> tlb_;
  L2Cache::Port l2_;
  Counters* counters_ = nullptr;  // of the launch whose instruction is being served
};

}  // namespace gcnsim::sim
