// After Jeon, Ravi, Kim and Annavaram, "GPU Register File Virtualization", MICRO 2015. A renaming table lets a wave's
// registers lie anywhere, and the compiler's liveness frees them before the wave ends.

#include <algorithm>

#include "sim/policies/allocation.h"

namespace {

using namespace gcnsim::sim;

const auto kPinned = declare_parameter<int>(
    {"renaming.pinned", 0, "VGPRs", 0, 512, "That each wave keeps to its end, to make the renaming table smaller"});
const DeclaredCounter kAllocated = declare_counter(
    {"renaming_allocated", "VGPR-instructions", "What the compiler asked for, summed over the instructions issued"});
const DeclaredCounter kHeld = declare_counter({"renaming_held", "VGPR-instructions", "Likewise, what the waves held"});
const DeclaredCounter kLive = declare_counter({"renaming_live", "VGPR-instructions", "Likewise, what was live"});

class Renaming final : public AllocationPolicy {
 public:
  explicit Renaming(const Device& device) : pinned_(kPinned.of(device)) {}

  std::vector<Block> place(const SpaceRequest& request) const override {
    // Only the vector registers are renamed.
    const bool may_scatter = request.storage == Storage::kVgprs;
    std::vector<Block> blocks;
    int left = request.size;
    for (const Block& hole : request.holes) {
      if (!may_scatter && hole.size < left) continue;
      left -= blocks.emplace_back(Block{hole.start, std::min(hole.size, left)}).size;
      if (left == 0) break;
    }
    return blocks;
  }

  bool releases_early() const override { return true; }

  int keep(const RegisterNeed& need) override {
    add_to(kAllocated, need.allocated);
    add_to(kHeld, need.held);
    add_to(kLive, need.live);
    return std::clamp(pinned_, need.needed, need.held);
  }

 private:
  int pinned_;
};

const bool kRegistered = register_policy<Renaming>("renaming", "VGPRs lie anywhere, and go once no path needs them");

}  // namespace
