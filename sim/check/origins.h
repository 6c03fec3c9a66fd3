#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "isa/analysis/register_use.h"
#include "sim/check/wave_pair.h"

namespace gcnsim::sim {

// Where an uninitialised value was first read.
struct Origin {
  enum class Store : std::uint8_t { kRegister, kLds, kScratch, kBeyondRegisters };

  const WaveContext* wave = nullptr;
  const isa::Instruction* reader = nullptr;  // null for no origin
  Store store = Store::kRegister;
  isa::Operand operand;
  std::uint32_t lds_address = 0;
  bool is_copy = true;  // the value has only been copied since, not computed with

  // "v7 is read but was never written"
  std::string what() const;
};
struct FirstRead {
  Origin origin;
  isa::LaneMask lanes;  // none for a scalar result
};
using MemoryOrigins = std::unordered_map<std::uint64_t, Origin>;  // by address / 4

// Traces each difference between a wave and its shadow back to the uninitialised read that likeliest caused it. It
// keeps one origin for a whole register, which is enough for a message.
class OriginTracker {
 public:
  void start(const WavePair& pair, MemoryOrigins& in_lds);

  // The origin of a register that differs. If none is recorded, the current instruction is the first to read it.
  Origin of(const isa::Operand& one);

  // Call these two before the instruction executes.
  std::optional<Origin> of_sources(const isa::RegisterUse& use);
  void note_stored(const isa::Operand& data);

  // Call these after it. `lanes` are those that went to LDS or scratch.
  void pass_to_results(const std::optional<Origin>& cause);
  void pass_to_memory(isa::LaneMask lanes);
  void take_from_memory(isa::LaneMask lanes, const std::optional<Origin>& of_address);

  // Set if the current instruction was the first to read an uninitialised value, and passed it to a register or memory.
  std::optional<FirstRead> take_first_read() { return std::exchange(first_read_, std::nullopt); }

 private:
  void note_if_first(const Origin& origin, isa::OperandKind result, isa::LaneMask lanes);
  Origin& slot(const isa::Operand& one);
  isa::Operand indexed(isa::Operand operand, int position) const;
  MemoryOrigins& memory_of(int lane);

  const WavePair* pair_ = nullptr;
  std::vector<Origin> in_vgprs_;
  std::array<Origin, isa::kScalarRegisters> in_sgprs_;
  Origin in_scc_;
  MemoryOrigins in_scratch_;
  MemoryOrigins* in_lds_ = nullptr;
  isa::Operand destination_;
  std::optional<FirstRead> first_read_;
  std::vector<std::pair<isa::LaneMask, Origin>> stored_;  // for each dword, with the lanes that differ
};

}  // namespace gcnsim::sim
