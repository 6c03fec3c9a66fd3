#pragma once

#include <optional>
#include <vector>

#include "sim/cu/trace.h"
#include "sim/memory/bounded_queue.h"
#include "sim/memory/first_level_cache.h"
#include "sim/memory/l2_port.h"
#include "sim/memory/tlb.h"

namespace gcnsim::sim {

struct Wavefront;

// A CU's address unit and write-through L1. It takes instructions in order, and finishes them in order, so a hit or a
// store waits behind any wave's earlier miss.
//
// L2 answers only between windows. An instruction that needs an answer is kept until then, with all that follow it.
// When every request that the CU may make is unanswered, the unit stops in the middle of one, and goes on later.
class VectorMemoryUnit {
 public:
  enum class Kind : std::uint8_t {
    kLoad,
    kStore,
    kAtomic,
    kInvalidation,
    kOtherControl,  // of a cache, which leaves L1 alone
    kFree,          // which only keeps its place in its wave's order
  };
  struct Access {
    Wavefront* wave;
    Counters* counters;  // of its launch
    Cycle issued_at;
    AccessRecord record;
    std::uint32_t instruction;  // its index in the program
    std::uint8_t simd;
    Kind kind;
    Requester requester;
  };
  // Is told what has become known of the instructions that the unit kept.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void looked_up(const Access& access) = 0;
    virtual void finished(const Access& access, Cycle done) = 0;
  };

  VectorMemoryUnit(const Device& device, L2Port& l2, const EventObservers& observers);

  FirstLevelCache& l1() { return l1_; }
  // When a SIMD may next issue to it, which may be kUnanswered.
  Cycle room_at(int simd) const { return queues_[simd].room_at(); }

  // The caller fills in the next instruction where it will be kept, which is much quicker than copying it.
  Access& next_access() { return kept_.emplace_back().access; }
  // Takes that instruction's lines from the trace. Either time may be kUnanswered, and then the unit keeps it.
  Service issue(Trace& trace);
  // Whether it has yet to look up the lines of the latest instruction.
  bool is_behind() const { return looked_up_ != kept_.size(); }

  // At the start of a window, once L2 has served the last one's requests. It clears the port.
  void take_answers(Cycle now, Listener& listener);

  // From now on, appends the lines that loads miss to missed(), which the caller must clear.
  void list_misses() { lists_misses_ = true; }
  std::vector<Line>& missed() { return missed_; }

 private:
  // An instruction, and how far it has come.
  struct Progress {
    Access access;
    Cycle start = kUnanswered;
    Cycle time = 0;  // of its next line
    Cycle done = 0;  // as far as is known
    Cycle translation = 0;
    std::uint32_t awaited = 0;  // it needs the answers to this many of `sent_`
    std::uint16_t lines_served = 0;
    std::uint16_t lines_sent = 0;
  };
  // Until request `n` is answered, its line arrives at kUnanswered + n.
  struct Sent {
    L2Port::Ticket ticket;
    Cycle* arrives_at;  // null if L1 does not keep the line
  };

  // Returns false if it had to stop before the last line.
  bool look_up(Progress& progress, Trace& trace);
  void start(Progress& progress, const Trace& trace);
  template <typename Serve>
  bool serve_lines(Progress& progress, Trace& trace, Serve serve);
  void release_address_unit(Progress& progress);
  Cycle finish(const Progress& progress);
  void settle_requests(Cycle now);

  // These return when the line's access is done, and advance `time` if they had to stall.
  Cycle load(LineAccess access, const Access& by, Cycle& time);
  Cycle store(LineAccess access, const Access& by, Cycle& time);
  Cycle atomic(LineAccess access, const Access& by, Cycle& time);
  Cycle send_to_l2(L2Request::Kind kind, LineAccess access, const Access& by, Cycle& time, Cycle* arrives_at = nullptr);
  void read_ahead(const Access& by, Cycle& time);

  int l1_latency_;
  int l2_latency_;
  int least_address_cycles_;
  int cycles_per_line_;  // 0 with tag banks, whose conflicts are in the address cycles
  int link_cycles_;      // for a line
  bool lists_misses_ = false;
  Cycle free_at_ = 0;
  Cycle link_free_at_ = 0;
  Cycle last_return_ = 0;
  BoundedQueue requests_;
  std::vector<BoundedQueue> queues_;  // of instructions, by SIMD
  std::vector<Progress> kept_;
  std::size_t looked_up_ = 0;  // how many of them have had all their lines looked up
  Trace backlog_;              // the lines that the others have left
  std::vector<Sent> sent_;
  FirstLevelCache l1_;
  std::optional<Tlb> tlb_;
  L2Port& l2_;
  std::vector<Line> missed_;
};

}  // namespace gcnsim::sim
