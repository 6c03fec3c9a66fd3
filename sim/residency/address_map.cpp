#include "sim/residency/address_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gcnsim::sim {

std::vector<Block> AddressMap::holes() const {
  std::vector<Block> holes;
  int start = 0;
  for (const Holding& holding : held_) {
    if (holding.block.start > start) holes.push_back({start, holding.block.start - start});
    start = holding.block.end();
  }
  if (start < size_) holes.push_back({start, size_ - start});
  return holes;
}

bool AddressMap::take(Owner owner, int size) {
  if (size == 0) return true;
  const std::vector<Block> free = holes();
  const std::vector<Block> blocks = policy_->ask(nullptr, &AllocationPolicy::place, SpaceRequest{storage_, size, free});
  if (blocks.empty() && held_.empty())
    policy_->refuse(
        fmt::format("found no place for {} where all {} are free, so that no group could start", size, size_));
  int placed = 0;
  for (const Block& block : blocks) {
    const auto above =
        std::ranges::upper_bound(held_, block.start, {}, [](const Holding& holding) { return holding.block.start; });
    const int lowest = above == held_.begin() ? 0 : std::prev(above)->block.end();
    const int highest = above == held_.end() ? size_ : above->block.start;
    if (block.size <= 0 || block.start < lowest || block.size > highest - block.start)
      policy_->refuse(fmt::format("placed a block of {} at {}, which is not in a hole", block.size, block.start));
    held_.insert(above, {block, owner});
    placed += block.size;
  }
  if (placed != 0 && placed != size) policy_->refuse(fmt::format("placed {} where {} were asked for", placed, size));
  return placed != 0;
}

void AddressMap::give_back(Owner owner, int size) {
  for (Holding& holding : std::views::reverse(held_)) {
    const int freed = holding.owner == owner ? std::min(size, holding.block.size) : 0;
    holding.block.size -= freed;
    size -= freed;
  }
  std::erase_if(held_, [](const Holding& holding) { return holding.block.size == 0; });
}

std::vector<Block> AddressMap::blocks_of(Owner owner) const {
  std::vector<Block> blocks;
  for (const Holding& holding : held_)
    if (holding.owner == owner) blocks.push_back(holding.block);
  return blocks;
}

}  // namespace gcnsim::sim
