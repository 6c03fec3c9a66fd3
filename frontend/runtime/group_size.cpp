#include "frontend/runtime/group_size.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/error.h"

namespace gcnsim::frontend {

namespace {

sim::Dim3 dividing_group(const sim::Dim3& global, std::uint32_t room, std::uint32_t widest) {
  sim::Dim3 group{};
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    group[axis] = axis == 0 ? std::min(room, widest) : room;
    while (global[axis] % group[axis] != 0) --group[axis];
    room /= group[axis];
  }
  return group;
}

}  // namespace

sim::Dim3 choose_group(const LaunchSpec& spec, const std::optional<sim::Dim3>& required, int bound) {
  if (spec.local) return *spec.local;
  if (required) return *required;
  constexpr int kUsualItems = 256;
  constexpr std::uint32_t kUsualTileWidth = 16;
  const auto room = static_cast<std::uint32_t>(std::clamp(bound, 1, kUsualItems));
  if (!spec.global) return {room, 1, 1};

  const sim::Dim3& global = *spec.global;
  const sim::Dim3 tile = dividing_group(global, room, global[1] >= kUsualTileWidth ? kUsualTileWidth : room);
  return has_narrow_rows(global, tile) ? dividing_group(global, room, room) : tile;
}

int group_items(const sim::Dim3& group) {
  constexpr std::uint32_t kMaxGroupItems = 1024;
  const std::uint32_t items = group[0] * group[1] * group[2];
  if (std::ranges::max(group) > kMaxGroupItems || items > kMaxGroupItems || items == 0)
    throw InputError(fmt::format("a group of {} work-items cannot fit a CU, which takes from 1 to {}",
                                 fmt::join(group, "x"), kMaxGroupItems));
  return static_cast<int>(items);
}

bool has_narrow_rows(const sim::Dim3& global, const sim::Dim3& group) {
  constexpr std::uint32_t kLeastRowItems = 8;
  return group[0] < std::min({kLeastRowItems, global[0], group[0] * group[1] * group[2]});
}

bool has_partial_group(const sim::Dim3& global, const sim::Dim3& group) {
  return !std::ranges::equal(global, group, [](std::uint32_t items, std::uint32_t size) { return items % size == 0; });
}

}  // namespace gcnsim::frontend
