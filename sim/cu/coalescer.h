#pragma once

#include <array>
#include <span>

#include "isa/instruction/access.h"
#include "isa/instruction/opcode.h"
#include "sim/device/device.h"
#include "sim/device/line.h"

namespace gcnsim::sim {

// Turns the lanes of a memory instruction into the cache lines that they touch.
class Coalescer {
 public:
  explicit Coalescer(const Device& device);

  // Each line once, in the order of its first lane. Valid until the next call.
  std::span<const LineAccess> lines(const isa::MemoryAccess& access, isa::Cost cost);

  struct Addressing {
    int cycles;
    bool unmerged = false;  // for a load, L1 fetches again a line that is already on its way
  };
  // The address unit's work for a vector instruction. It takes lanes quickly only if they are a dword or
  // less, and each four of them are neighbours in memory.
  Addressing addressing(const isa::MemoryAccess& access, isa::Cost cost) const;

 private:
  // The worst case: every lane touches four pieces, and each piece straddles two lines.
  static constexpr std::size_t kMaxLines = isa::kLanes * 8;
  static constexpr int kHashBits = 10;

  int scattered_cycles(const isa::MemoryAccess& access, int first, int count) const;
  void add_run(isa::PhysicalAddress address, std::uint32_t bytes);
  void add_loads(const isa::MemoryAccess& access, std::int64_t piece_offset);
  void count_repeats(const isa::MemoryAccess& access);
  LineAccess& entry_for(Line line);

  int line_shift_;
  int coalesced_lanes_;
  int scattered_lanes_;
  int triple_passes_;
  int strided_cycles_;
  bool merges_strided_;
  int tag_banks_;
  int row_shift_;
  int dword_banks_;
  std::size_t count_ = 0;
  std::array<LineAccess, kMaxLines> lines_{};
  // An open hash table of indexes into lines_. A bucket is in use if its entry points back at it, so
  // the table never needs clearing.
  std::array<std::uint16_t, 1U << kHashBits> index_of_{};
  std::array<std::uint16_t, kMaxLines> bucket_of_{};
};

}  // namespace gcnsim::sim
