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

  struct Addressing {
    int cycles;
    bool unmerged = false;  // for a load, L1 fetches again a line that is already on its way
  };
  struct Result {
    Addressing addressing;
    std::span<const LineAccess> lines;  // each once, in the order of its first lane; valid until the next call
  };
  Result coalesce(const isa::MemoryAccess& access, isa::Cost cost) {
    Result result;
    coalesce_(*this, access, cost, result);
    return result;
  }

 private:
  // The worst case: every lane touches four pieces, and each piece straddles two lines.
  static constexpr std::size_t kMaxLines = isa::kLanes * 8;
  static constexpr int kHashBits = 10;

  template <isa::HostPath kPath>
  static void coalesce_on(Coalescer& self, const isa::MemoryAccess& access, isa::Cost cost, Result& result);
  // The address unit's work for a vector instruction. It takes lanes quickly only if they are a dword or less, and each
  // four of them are neighbours in memory. `starts` are those of the lanes' runs.
  Addressing addressing(const isa::MemoryAccess& access, isa::Cost cost, isa::LaneMask starts) const;
  void find_lines(const isa::MemoryAccess& access, isa::Cost cost, isa::LaneMask starts);
  int scattered_cycles(const isa::MemoryAccess& access, int first, int count) const;
  template <typename Visit>
  void for_each_line(isa::PhysicalAddress address, std::uint32_t bytes, Visit visit) const;
  void add_run(isa::PhysicalAddress address, std::uint32_t bytes);
  void add_load(isa::PhysicalAddress address, std::uint32_t bytes);
  void add_only_run(isa::PhysicalAddress address, std::uint32_t bytes);
  void count_repeats(const isa::MemoryAccess& access);
  LineAccess& entry_for(Line line);

  void (*coalesce_)(Coalescer&, const isa::MemoryAccess&, isa::Cost, Result&);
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
