#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/analysis/register_use.h"
#include "isa/table/cost_groups.h"
#include "sim/check/findings.h"

namespace gcnsim::sim {

// Where a value that nothing wrote was first read.
struct Origin {
  enum class Store : std::uint8_t { kRegister, kLds, kScratch };

  const WaveContext* wave = nullptr;
  const isa::Instruction* reader = nullptr;  // null for no origin
  Store store = Store::kRegister;
  isa::Operand operand;
  std::uint32_t lds_address = 0;
  bool is_copy = true;  // the value has only been moved since
};
using Origins = std::unordered_map<std::uint64_t, Origin>;  // by a dword's number

// What the twins of a group's waves share.
struct TwinGroup {
  void start(std::size_t lds_bytes);

  std::vector<std::byte> lds;
  Origins lds_origins;
};

// A second copy of a wave, which runs in step with it but starts with other garbage in its registers, LDS and scratch.
//
// Compiled code often reads what nothing wrote, and then throws it away: it spills a half-filled vector, or masks off
// half of a lane mask. So a read is no defect. It is one when the two waves differ in what the world would see: an
// address, a branch, the active lanes, or a value stored to memory.
class Twin {
 public:
  // `setup` has scratch memory of its own.
  Twin(const WaveSetup& setup, Findings& findings) : setup_(setup), findings_(findings) {}

  void start(WaveContext& wave, TwinGroup& group);
  // Executes the next instruction of both. The machine's record is then the real wave's.
  void step(const isa::RegisterUse& use);

 private:
  isa::Wave& real() const { return real_->wave; }
  isa::LaneMask differing_lanes(const isa::Operand& one, std::uint32_t bits = ~0U) const;
  void copy_from_real(const isa::Operand& one, isa::LaneMask lanes = isa::kAllLanes);
  Origin& origin_slot(const isa::Operand& one);
  Origin origin_of(const isa::Operand& one);
  std::optional<Origin> blame(const isa::RegisterUse& use);
  bool try_step_twin();

  void step_in_registers(const isa::RegisterUse& use);
  void step_in_memory(const isa::RegisterUse& use);
  void require_same(const isa::Operand& operand, isa::LaneMask lanes, std::string_view consequence);
  void check_stored_value(isa::LaneMask lanes);
  void pass_origins_to_memory(isa::LaneMask lanes, std::span<const std::pair<isa::LaneMask, Origin>> stored);
  void take_origins_from_memory(isa::LaneMask lanes, const std::optional<Origin>& of_address);
  void report(Defect defect, const Origin& origin, std::string_view consequence, isa::LaneMask lanes = 0);

  const WaveSetup& setup_;
  Findings& findings_;
  WaveContext* real_ = nullptr;
  TwinGroup* group_ = nullptr;
  WaveContext twin_;
  const isa::Instruction* instruction_ = nullptr;  // the one that is executing
  std::vector<Origin> vgpr_origins_;
  std::array<Origin, isa::kScalarRegisters> sgpr_origins_;
  Origin scc_origin_;
  Origins scratch_origins_;
};

}  // namespace gcnsim::sim
