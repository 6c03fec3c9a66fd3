#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sim/policies/allocation.h"
#include "sim/policies/cache.h"
#include "sim/policies/unit.h"

namespace gcnsim::sim {

struct WaveId {
  std::uint64_t number;  // in order of dispatch
  int cu;
  int simd;
};

struct IssueEvent {
  std::string_view kernel;
  WaveId wave;
  Cycle now;
  Unit unit;
  std::uint32_t offset;  // of the instruction, in its program
  std::string_view mnemonic;
};

enum class MemoryLevel : std::uint8_t { kInstructionCache, kScalarCache, kL1, kL2, kDram };

// One line's visit to one level.
struct AccessEvent {
  MemoryLevel level;
  CacheAccess access;
  std::uint64_t address;  // physical, of the line's first byte
  bool hit;
};

// A wave takes or gives back registers, or a group's first wave does so with its LDS.
struct AllocationEvent {
  std::string_view kernel;
  WaveId wave;
  Cycle now;
  Storage storage;
  std::span<const Block> blocks;  // all that it holds from now on: none once it has ended
};

// Sees a timed launch, or all those that overlap, and changes nothing. A new instance starts with each. One wave's
// issues come in order of time, but other events may come early or late.
class EventObserver : public Policy {
 public:
  static constexpr std::string_view kDecision = "observer";

  virtual void issued(const IssueEvent& /*event*/) {}
  virtual void accessed(const AccessEvent& /*event*/) {}
  virtual void allocated(const AllocationEvent& /*event*/) {}
};

}  // namespace gcnsim::sim
