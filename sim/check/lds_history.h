#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "isa/memory/transfer/lane_blocks.h"
#include "isa/table/opcode.h"
#include "sim/check/findings.h"

namespace gcnsim::sim {

// Who touched each dword of a group's LDS, to find two waves whose accesses nothing puts in order.
//
// Each wave knows up to which instruction the others' accesses are over. It learns that at a barrier, and from an
// atomic that returns what the others' atomics left.
class LdsHistory {
 public:
  explicit LdsHistory(Findings& findings) : findings_(findings) {}

  void start_group(std::size_t lds_bytes, int waves);
  // Takes in the wave's `number`th instruction, which has just touched LDS.
  void note(const WaveContext& wave, const isa::Instruction& instruction, std::uint64_t number);
  // For each wave, as a barrier opens. Its accesses below `finished` are over, and it has got as far as `reached`.
  void pass_barrier(int wave, std::uint64_t finished, std::uint64_t reached);

 private:
  // A swap is an exchange or a compare-and-swap, from which code builds locks and other atomics.
  enum class Kind : std::uint8_t { kRead, kWrite, kUpdate, kSwap };

  struct Touch {
    const WaveContext* wave = nullptr;
    const isa::Instruction* instruction = nullptr;
    std::uint64_t number = 0;
    Kind kind = Kind::kRead;
    std::uint8_t lane = 0;
    std::uint8_t bytes = 0;  // a bit for each of the dword's
  };
  // By two different waves, if there were so many: then one of them races with whoever comes next.
  using Touches = std::array<Touch, 2>;
  using WaveSet = std::uint64_t;

  struct Dword {
    Touch write;
    Touches reads;
    Touches atomics;
    WaveSet writers = 0;  // who wrote the present value
    WaveSet swappers = 0;
    std::array<std::byte, 4> value{};
    std::uint8_t written_bytes = 0;
  };

  static Kind kind_of(const isa::Instruction& instruction);
  std::span<std::uint64_t> known_to(int wave) { return std::span(known_).subspan(wave * waves_, waves_); }
  bool is_ordered(const Touch& earlier, const Touch& now) const;
  void remember(Touches& touches, const Touch& now) const;
  void visit(std::uint32_t index, Touch now);
  bool takes_new_value(std::uint32_t index, const Touch& now);
  void synchronise(std::uint32_t index, const Touch& now);
  void require_order(std::uint32_t index, const Touch& earlier, const Touch& now) const;

  Findings& findings_;
  std::size_t waves_ = 0;
  std::vector<Dword> dwords_;
  std::vector<std::uint64_t> known_;    // for each wave, an instruction number of each wave
  std::vector<std::uint64_t> reached_;  // by each wave at the latest barrier
  std::unordered_map<std::uint32_t, std::vector<std::uint64_t>> released_;  // the same as known_, for a dword's atomics
};

// Calls `visit(lane, address, bytes)` for each run of LDS in the record.
template <typename Visit>
void for_each_lds_run(const isa::MemoryAccess& record, Visit visit) {
  for (int piece = 0; piece < record.pieces; ++piece) {
    isa::for_each_lane(record.lds_lanes, [&](int lane) {
      // Where other lanes of a FLAT access are in scratch, its pieces are theirs: LDS has them side by side.
      const std::int32_t stride = record.scratch ? record.bytes : record.piece_stride;
      visit(lane, record.lds_address[lane] + piece * stride, record.bytes);
    });
  }
}

}  // namespace gcnsim::sim
