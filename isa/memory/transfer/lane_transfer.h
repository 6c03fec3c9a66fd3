#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "isa/memory/transfer/swizzle.h"
#include "isa/memory/transfer/transfer.h"

namespace gcnsim::isa {

// One lane's bytes, from the first, padded with zeros.
using LaneBytes = std::array<std::byte, kWidestLaneBytes>;

// The general, slow path: one lane's access, made of ranges of bytes that may lie anywhere. Adding a range checks it,
// throwing a Fault if it is illegal, and adds the lane to Machine::access.
class LaneTransfer {
 public:
  LaneTransfer(Wave& wave, int lane, Intent intent) : wave_(wave), lane_(lane), intent_(intent) {}

  void add_memory(Address address, std::uint32_t size);
  // Bytes at `offset` in the lane's private memory.
  void add_private(std::uint32_t offset, std::uint32_t size);
  // Each dword beyond the end of `lds` is dropped.
  void add_lds(std::span<std::byte> lds, std::uint32_t address, std::uint32_t size);
  // Bytes that failed a range check: they read as zero, and stores to them vanish.
  void add_dropped(std::uint32_t size) { add(nullptr, size); }

  bool dropped() const { return runs_.front().host == nullptr; }
  LaneBytes read() const;
  void write(const LaneBytes& bytes) const;
  void perform(const VectorAccess& access) const;

 private:
  struct Run {
    std::byte* host;
    std::uint32_t size;
  };

  void add(std::byte* host, std::uint32_t size) {
    runs_.at(run_count_++) = {host, size};
    if (host == nullptr) wave_.machine->access.dropped_lanes |= LaneMask{1} << lane_;
  }

  Wave& wave_;
  int lane_;
  Intent intent_;
  std::size_t run_count_ = 0;
  std::array<Run, kWidestLaneBytes> runs_;
};

// Each throws a Fault unless the access is legal.
void require_own_scratch(const Wave& wave, Address address, std::uint32_t size, Intent intent, std::optional<int> lane);
void require_aligned_atomic(Address address, std::uint32_t size, Intent intent, std::optional<int> lane);

}  // namespace gcnsim::isa
