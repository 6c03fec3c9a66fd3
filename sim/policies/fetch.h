#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "sim/policies/registry.h"

namespace gcnsim::sim {

// A wave whose instruction buffer has room for another fetch.
struct FetchRequest {
  std::uint64_t wave;  // its number in order of dispatch
  Cycle since;         // when the room appeared
  int buffered_bytes;  // fetched or on their way, and not yet issued
};

// Chooses which wave gets the one fetch that a SIMD may make in its turn. Each SIMD has its own instance.
class FetchArbiter : public Policy {
 public:
  static constexpr std::string_view kDecision = "fetch-arbiter";

  // The index of one of the requests, which are never empty, and have the oldest wave first.
  virtual std::size_t pick(std::span<const FetchRequest> requests, Cycle now) = 0;
};

}  // namespace gcnsim::sim
