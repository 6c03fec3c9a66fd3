#include "sim/hang/residents.h"

#include <algorithm>
#include <tuple>

namespace gcnsim::sim {

std::vector<ResidentGroup> by_group(std::vector<ResidentWave> waves) {
  std::ranges::sort(waves, {}, [](const ResidentWave& wave) {
    const auto [x, y, z] = wave.context->group;
    return std::tuple(z, y, x, wave.context->index_in_group);
  });
  std::vector<ResidentGroup> groups;
  for (const ResidentWave& wave : waves) {
    if (groups.empty() || groups.back().front().context->group != wave.context->group) groups.emplace_back();
    groups.back().push_back(wave);
  }
  return groups;
}

}  // namespace gcnsim::sim
