#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/device/device.h"

namespace gcnsim::sim {

// Which line leaves a full set. Every rule fills an empty way first.
struct Replacement {
  enum class Rule : std::uint8_t { kLru, kFifo, kRandom };

  Rule rule = Rule::kLru;
  std::uint64_t seed = 0;
};

std::vector<Alternative> replacements();  // in the order of Rule

inline Replacement replacement_named(std::string_view name, const Device& device) {
  return {static_cast<Replacement::Rule>(position_of(name, replacements())),
          static_cast<std::uint64_t>(device.policy_seed)};
}

}  // namespace gcnsim::sim
