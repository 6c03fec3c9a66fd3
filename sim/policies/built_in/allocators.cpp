#include <algorithm>

#include "sim/policies/allocation.h"

namespace gcnsim::sim {
namespace {

// A wave's registers are one range, which its base and size name, and so is a group's LDS.
class FirstFit final : public AllocationPolicy {
 public:
  std::vector<Block> place(const SpaceRequest& request) const override {
    for (const Block& hole : request.holes)
      if (hole.size >= request.size) return {{hole.start, request.size}};
    return {};
  }
};

// A table maps each granule, so any that are free will do.
class Paged : public AllocationPolicy {
 public:
  std::vector<Block> place(const SpaceRequest& request) const override {
    std::vector<Block> blocks;
    int left = request.size;
    for (auto hole = request.holes.begin(); left != 0; left -= blocks.back().size, ++hole)
      blocks.push_back({hole->start, std::min(hole->size, left)});
    return blocks;
  }
};

class EarlyRelease final : public Paged {
 public:
  bool releases_early() const override { return true; }
  int keep(const RegisterNeed& need) override { return need.needed; }
};

const bool kFirstFitRegistered =
    register_policy<FirstFit>(std::string(kFirstFit), "In one piece, in the lowest hole that is large enough");
const bool kPagedRegistered = register_policy<Paged>("paged", "In any free granules, so that nothing fragments");
const bool kEarlyReleaseRegistered = register_policy<EarlyRelease>(
    "early-release", "Paged, and a wave gives back the VGPRs that the rest of its code cannot need");

}  // namespace
}  // namespace gcnsim::sim
