#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "isa/instruction/opcode.h"
#include "isa/memory/transfer/lane_blocks.h"
#include "sim/check/findings.h"

namespace gcnsim::sim {

// Detects races in a group's LDS. It records which waves touched each dword, to find unordered accesses by two waves.
//
// Each wave has a vector clock: for every other wave, the instruction up to which its accesses are known to be done.
// The clock advances at a barrier, and at an atomic that returns what other waves' atomics wrote.
class LdsHistory {
 public:
  explicit LdsHistory(Findings& findings) : findings_(findings) {}

  void start_group(std::size_t lds_bytes, int waves);
  // Records the wave's `number`th instruction, which has just accessed LDS.
  void note(const WaveContext& wave, const isa::Instruction& instruction, std::uint64_t number);
  // Call for each wave as a barrier opens. Its accesses before `finished` are done; it has executed up to `reached`.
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
    std::uint8_t bytes = 0;  // a mask of the dword's bytes
  };
  // Accesses by up to two different waves. Two suffice: one of them is not by the wave that comes next.
  using Touches = std::array<Touch, 2>;
  using WaveSet = std::uint64_t;

  struct Dword {
    Touch write;
    Touches reads;
    Touches atomics;
    WaveSet writers = 0;  // the waves that wrote the current value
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
  std::vector<std::uint64_t> known_;    // each wave's vector clock: an instruction number for every wave
  std::vector<std::uint64_t> reached_;  // each wave's instruction number at the latest barrier
  std::unordered_map<std::uint32_t, std::vector<std::uint64_t>> released_;  // by dword: its atomics' vector clock
};

// Calls `visit(lane, address, bytes)` for each contiguous range of LDS that the access touches.
template <typename Visit>
void for_each_lds_run(const isa::MemoryAccess& record, Visit visit) {
  for (int piece = 0; piece < record.pieces; ++piece) {
    isa::for_each_lane(record.lds_lanes, [&](int lane) {
      // If other lanes of a FLAT access go to scratch, the stride is theirs. In LDS the pieces are contiguous.
      const std::int32_t stride = record.scratch ? record.bytes : record.piece_stride;
      visit(lane, record.lds_address[lane] + piece * stride, record.bytes);
    });
  }
}

}  // namespace gcnsim::sim
