#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/policies/allocation.h"
#include "sim/policies/chosen.h"

namespace gcnsim::sim {

// Who holds which part of one register file, or of a CU's LDS. The device's `allocation` chooses the parts.
class AddressMap {
 public:
  using Policy = std::shared_ptr<const Chosen<AllocationPolicy>>;
  using Owner = std::uint64_t;  // a wave's number; for LDS, that of a group's first wave

  AddressMap(Policy policy, Storage storage, int size) : policy_(std::move(policy)), storage_(storage), size_(size) {}

  const Chosen<AllocationPolicy>& policy() const { return *policy_; }
  // At least `size` must be free. Returns false if the policy finds no place.
  bool take(Owner owner, int size);
  // Frees the highest of the owner's blocks.
  void give_back(Owner owner, int size);
  std::vector<Block> blocks_of(Owner owner) const;

 private:
  struct Holding {
    Block block;
    Owner owner;
  };

  std::vector<Block> holes() const;

  Policy policy_;
  Storage storage_;
  int size_;
  std::vector<Holding> held_;  // in ascending order
};

}  // namespace gcnsim::sim
