#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "sim/residency/address_map.h"
#include "sim/residency/occupancy.h"

namespace gcnsim::sim {

// Whether to keep track of where each allocation lies. The waves of one kernel are all the same size, so under first
// fit they leave no gaps, and counting alone is exact.
enum class Addresses : std::uint8_t { kOnlyIfTheyMatter, kTracked };

// The policy for the CUs of a device; null if they need only count.
AddressMap::Policy allocation_policy(const Device& device, Addresses addresses);

// How many waves of one kernel a CU has the slots and the registers for.
int waves_that_fit(const Device& device, const Footprint& group);

// Hands out one CU's wave slots, registers, LDS and barriers to the groups of any launch.
class CuAllocator {
 public:
  using Owner = AddressMap::Owner;
  using Simds = std::array<std::uint8_t, kMostGroupWaves>;  // by wave
  enum class Room : std::uint8_t { kNone, kFragmented, kEnough };

  CuAllocator(const Device& device, const AddressMap::Policy& policy);

  Room room_for(const Footprint& group) const;
  // The resources that have no room for another such group.
  std::vector<Limiter> exhausted(const Footprint& group) const;
  int groups() const { return groups_; }
  int waves() const { return waves_; }
  // Returns whether that is a change.
  bool limit_groups(int most) { return std::exchange(group_limit_, most) != most; }

  // A group takes its LDS and barrier, and a slot for each wave, which are numbered from `first`. There must be room.
  Simds take_group(const Footprint& group, int waves, Owner first);
  void free_vgprs(int simd, Owner wave, int vgprs);
  // With whatever VGPRs it still holds.
  void free_wave(const Footprint& group, int simd, Owner wave, int vgprs);
  void free_group(const Footprint& group, Owner first);
  // Only where addresses are tracked. LDS needs no SIMD.
  std::vector<Block> blocks_of(Storage storage, int simd, Owner owner) const {
    return maps_[map_index(storage, simd)].blocks_of(owner);
  }

 private:
  static constexpr std::size_t kMostSimds = 8;
  struct Free {
    int slots;
    int vgprs;
    int sgprs;

    bool holds(const Footprint& group) const { return slots != 0 && vgprs >= group.vgprs && sgprs >= group.sgprs; }
  };

  static std::size_t map_index(Storage storage, int simd) {
    return storage == Storage::kLds ? 0 : 1 + 2 * simd + static_cast<int>(storage);
  }
  bool has_enough_for(const Footprint& group) const;
  // Both return the resource in which the policy finds no place, if there is one.
  std::optional<Limiter> try_to_take(const Footprint& group, int waves, Owner first, Simds& simds);
  std::optional<Limiter> place_registers(const Footprint& group, int simd, Owner wave);
  std::optional<Limiter> fragmented(const Footprint& group) const;

  int simds_;
  std::array<Free, kMostSimds> free_{};
  int free_lds_bytes_;
  int free_barriers_;
  int groups_ = 0;
  int waves_ = 0;
  int group_limit_ = std::numeric_limits<int>::max();
  int next_simd_ = 0;
  std::vector<AddressMap> maps_;  // empty unless addresses are tracked
};

}  // namespace gcnsim::sim
