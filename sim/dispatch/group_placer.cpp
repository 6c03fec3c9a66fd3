#include "sim/dispatch/group_placer.h"

#include <fmt/format.h>

#include <utility>

#include "sim/device/dies.h"

namespace gcnsim::sim {

GroupPlacer::GroupPlacer(const Device& device, const Footprint& footprint, std::span<const int> allowed,
                         std::span<const CuAllocator> cus)
    : footprint_(footprint), seats_(device.cus), scratch_slots_(scratch_slots(device, footprint)) {
  const int per_engine = cus_per_engine(device);
  std::size_t offers = 0;
  for (int number = 0; number < dies_in_use(device); ++number) {
    Die& die = dies_.emplace_back(Die{{device.placement, device}});
    const int end = first_cu_of(device, number + 1);
    for (int in_engine = 0; in_engine < per_engine; ++in_engine) {
      for (int cu = first_cu_of(device, number) + in_engine; cu < end; cu += per_engine) {
        if (!allowed.empty() && !std::ranges::binary_search(allowed, cu)) continue;
        seats_[cu] = {.is_allowed = true,
                      .die = static_cast<std::uint8_t>(number),
                      .offer = static_cast<std::uint16_t>(die.offers.size())};
        die.offers.push_back({.cu = cu, .engine = cu / per_engine});
        update(cu, cus[cu]);
        ++offers;
      }
    }
  }
  for (std::size_t round = 0; deal_.size() < offers; ++round) {
    for (std::size_t die = 0; die < dies_.size(); ++die) {
      if (round < dies_[die].offers.size()) deal_.push_back(static_cast<std::uint8_t>(die));
    }
  }
}

bool GroupPlacer::shares_a_cu_with(const GroupPlacer& other) const {
  return !std::ranges::equal(seats_, other.seats_, [](Seat a, Seat b) { return !a.is_allowed || !b.is_allowed; });
}

int GroupPlacer::choose_cu(int waves, DeclaredCounts* counts) {
  Die& die = dies_[deal_[turn_]];
  turn_ = turn_ + 1 == deal_.size() ? 0 : turn_ + 1;
  const std::size_t index = die.policy.ask(counts, &PlacementPolicy::choose, std::span<const CuOffer>(die.offers));
  if (index >= die.offers.size() || !die.offers[index].has_room)
    die.policy.refuse(fmt::format("chose entry {} of {} CUs, which has no room", index, die.offers.size()));
  resident_waves_ += waves;
  return die.offers[index].cu;
}

void GroupPlacer::update(int cu, const CuAllocator& allocator) {
  using enum CuAllocator::Room;
  Seat& seat = seats_[cu];
  if (!seat.is_allowed) return;
  const CuAllocator::Room before = std::exchange(seat.room, allocator.room_for(footprint_));
  Die& die = dies_[seat.die];
  die.offers[seat.offer].waves = allocator.waves();
  die.offers[seat.offer].has_room = seat.room == kEnough;
  die.cus_with_room += (seat.room == kEnough ? 1 : 0) - (before == kEnough ? 1 : 0);
  fragmented_cus_ += (seat.room == kFragmented ? 1 : 0) - (before == kFragmented ? 1 : 0);
}

std::uint32_t GroupPlacer::take_slot(int cu) {
  auto die = dies_.begin() + seats_[cu].die;
  // Once every slot has been used, a die that has none left takes another's.
  if (die->free_slots.empty() && std::cmp_greater_equal(slots_, scratch_slots_))
    die = std::ranges::max_element(dies_, {}, [](const Die& one) { return one.free_slots.size(); });
  if (die->free_slots.empty()) return slots_++;
  const std::uint32_t slot = die->free_slots.back();
  die->free_slots.pop_back();
  return slot;
}

}  // namespace gcnsim::sim
