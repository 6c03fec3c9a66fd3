#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/policies/dispatch.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {

// Finds the CU for each of one launch's groups, by the device's `placement`, and the scratch slots of its waves. Groups
// are dealt round the dies in order, so one whose die is full holds up those after it.
class GroupPlacer {
 public:
  // `allowed` lists the CUs that the launch may use, in ascending order; none means all.
  GroupPlacer(const Device& device, const Footprint& footprint, std::span<const int> allowed,
              std::span<const CuAllocator> cus);

  const Footprint& footprint() const { return footprint_; }
  bool has_room() const {
    return dies_[deal_[turn_]].cus_with_room > 0 && resident_waves_ + footprint_.waves <= scratch_slots_;
  }
  // The CUs that have enough free for a group, but not in pieces that it can use.
  int fragmented_cus() const { return fragmented_cus_; }
  bool shares_a_cu_with(const GroupPlacer& other) const;
  // Whether the latest group completed a round of the dies.
  bool starts_a_round() const { return deal_[turn_] == deal_.front(); }

  // There must be room.
  int choose_cu(int waves, DeclaredCounts* counts);
  void free_wave() { --resident_waves_; }
  // Call whenever what a CU holds has changed.
  void update(int cu, const CuAllocator& allocator);

  // Allocates a wave's slot in scratch memory. The one that the CU's die freed last is reused first.
  std::uint32_t take_slot(int cu);
  void free_slot(int cu, std::uint32_t slot) { dies_[seats_[cu].die].free_slots.push_back(slot); }
  // The lowest slot that no wave has had yet.
  std::uint32_t unused_slot() const { return slots_; }

 private:
  struct Die {
    Chosen<PlacementPolicy> policy;
    std::vector<CuOffer> offers;
    int cus_with_room = 0;
    std::vector<std::uint32_t> free_slots;
  };
  struct Seat {
    bool is_allowed = false;
    CuAllocator::Room room = CuAllocator::Room::kNone;
    std::uint8_t die = 0;
    std::uint16_t offer = 0;
  };

  Footprint footprint_;
  std::vector<Die> dies_;
  std::vector<Seat> seats_;         // by CU
  std::vector<std::uint8_t> deal_;  // dies in the order of their turns, each as often as it has CUs
  std::size_t turn_ = 0;
  int fragmented_cus_ = 0;
  int scratch_slots_;
  int resident_waves_ = 0;
  std::uint32_t slots_ = 0;
};

}  // namespace gcnsim::sim
