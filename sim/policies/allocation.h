#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sim/policies/registry.h"

namespace gcnsim::sim {

// A SIMD's two register files, and a CU's LDS.
enum class Storage : std::uint8_t { kVgprs, kSgprs, kLds };

// A range of registers, or of bytes of LDS.
struct Block {
  int start;
  int size;

  int end() const { return start + size; }
};

// What a wave needs of a register file, or a group of LDS.
struct SpaceRequest {
  Storage storage;
  int size;
  std::span<const Block> holes;  // in ascending order; together they hold at least `size`
};

// A wave's VGPRs, as it issues an instruction. From gfx90a on, the counts include its AGPRs.
struct RegisterNeed {
  std::uint64_t wave;  // its number in order of dispatch
  Cycle now;
  bool ends;      // the instruction is its last
  int allocated;  // at its start
  int held;
  int live;    // at this instruction
  int needed;  // the most that will be live at once, on any path from here
};

// Decides where registers and LDS lie. One instance serves the whole device.
class AllocationPolicy : public Policy {
 public:
  static constexpr std::string_view kDecision = "allocation";

  // Blocks within the holes that add up to the size, or none to make the request wait. The core also asks this to see
  // whether a group would fit, so the answer may depend on nothing but the request.
  virtual std::vector<Block> place(const SpaceRequest& request) const = 0;

  // Whether keep() is called. A wave always gives up its registers as it ends.
  virtual bool releases_early() const { return false; }
  // How many VGPRs the wave goes on holding: from `needed` to `held`. It is rounded up to simd.vgpr_granule.
  virtual int keep(const RegisterNeed& need) { return need.held; }
};

// The hardware's rule, under which the waves of one kernel leave no gaps, so that the core need only count them.
inline constexpr std::string_view kFirstFit = "first-fit";

}  // namespace gcnsim::sim
