#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "sim/cu/instruction_buffer.h"
#include "sim/cu/issue_table.h"
#include "sim/cu/pending_accesses.h"
#include "sim/cu/trace.h"
#include "sim/cu/wait_counter.h"
#include "sim/launch/observer.h"
#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

struct LaunchContext;
class Simd;
struct Workgroup;

// A resident wave. The fields that the issue stage uses most come first, to share one host cache line.
struct alignas(64) Wavefront {
  const Step* step = nullptr;  // the next to issue
  // The wave's cycles are accounted for up to this time, and it cannot issue earlier. Always one of its SIMD's turns.
  Cycle time = 0;
  int executed_ahead = 0;  // instructions from `step` on that `context` has already executed
  std::int8_t priority = 0;
  std::optional<Stall> parked_on;  // while it waits for an access whose end is unknown
  bool is_ending = false;          // likewise, after s_endpgm
  LaunchContext* launch = nullptr;
  Trace trace;
  InstructionBuffer buffer;
  WaitCounter<16> lgkm;
  WaitCounter<64> vm;

  std::uint64_t executed = 0;  // instructions, including those executed ahead
  WaveId id{};
  Cycle allocated_at = 0;
  Cycle held = 0;              // for how long the policy has held its next load back
  Cycle matrix_result_at = 0;  // until when an s_nop may be waiting for its last matrix instruction
  int held_vgprs = 0;
  bool is_watched = false;  // by its launch's observer
  Simd* simd = nullptr;
  Workgroup* group = nullptr;
  std::uint64_t barriers_issued = 0;  // both counted only where barriers are free
  std::uint64_t barriers_executed = 0;
  WaveContext context;
  PendingAccesses pending;
};

struct Workgroup {
  std::uint64_t position = 0;  // in the order of dispatch
  WaveId first_wave{};
  std::vector<std::byte> lds;
  std::vector<Wavefront*> running;  // waves that have not reached s_endpgm; a barrier waits for these
  int resident = 0;                 // waves that the dispatcher has not yet freed
  std::vector<Wavefront*> at_barrier;
};

}  // namespace gcnsim::sim
