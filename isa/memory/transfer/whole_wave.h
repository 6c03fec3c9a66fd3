#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/memory/access_marks.h"
#include "isa/memory/address_space.h"
#include "isa/memory/transfer/lane_offsets.h"
#include "isa/memory/transfer/swizzle.h"

// Fast paths, which translate and check once for all lanes. Each does the whole access and returns true, or does
// nothing and leaves it to a LaneTransfer, which also reports any fault.

namespace gcnsim::isa {

inline bool in_own_scratch(const Wave& wave, Address first, std::uint64_t bytes) {
  return bytes <= wave.scratch_bytes && first - wave.scratch_base <= wave.scratch_bytes - bytes;
}

inline void record_memory_lanes(const VectorAccess& access, PhysicalAddress start, const VectorRegister& distances,
                                bool consecutive) {
  MemoryAccess& record = access.machine().access;
  record.memory_lanes = access.lanes;
  record.consecutive = consecutive;
  if (consecutive) {
    record.address[0] = start;
  } else {
    for (int lane = 0; lane < kLanes; ++lane) record.address[lane] = start + distances[lane];
  }
}

// Touches the pages that lanes use, and none between them. `first` is the lowest lane's address.
inline void touch_lanes(Buffer& buffer, Address first, const LaneOffsets& offsets, Transfer transfer) {
  constexpr std::uint64_t kLongestRunToScan = 2048 * kPageBytes;
  const std::uint64_t extent = offsets.extent(transfer.bytes);
  if (extent <= kPageBytes) return buffer.touch(first, extent, transfer.intent);
  if (extent <= kLongestRunToScan && buffer.is_touched(first, extent, transfer.intent)) return;
  buffer.touch_each(first, offsets.distances, transfer.bytes, transfer.intent);
}

// Lanes access `origin` plus their offsets, which must come to a multiple of `alignment`.
inline bool try_one_buffer(const VectorAccess& access, Address origin, const LaneOffsets& offsets,
                           std::uint32_t alignment = 1) {
  const Transfer transfer = access.transfer;
  const Address first = origin + offsets.lowest;
  Buffer* buffer = access.machine().memory.buffer_near(first);
  if (buffer == nullptr || buffer->contents() == Contents::kScratch || !buffer->permits(transfer.intent, first) ||
      !buffer->holds(first, offsets.extent(transfer.bytes))) {
    return false;
  }
  if (transfer.intent == Intent::kAtomic) alignment = transfer.bytes;
  if ((origin & (alignment - 1)) != 0 || !offsets.aligned_to(alignment)) return false;

  if (AccessMarks* marks = access.machine().marks; marks != nullptr && access.machine().moves_data) {
    offsets.consecutive ? marks->mark(*buffer, first, offsets.extent(transfer.bytes), transfer.intent)
                        : marks->mark_each(*buffer, first, offsets.distances, transfer.bytes, transfer.intent);
  }
  if (access.machine().moves_data) touch_lanes(*buffer, first, offsets, transfer);
  if (access.machine().record_accesses)
    record_memory_lanes(access, buffer->physical(first), offsets.distances, offsets.consecutive);
  access.move(offsets.layout(access, buffer->host(first)));
  return true;
}

// Lanes access `origin` plus the 64-bit value in a pair of registers.
inline bool try_one_buffer(const VectorAccess& access, Address origin, const VectorRegister* pair,
                           std::uint32_t alignment = 1) {
  const std::uint32_t high = pair[1][std::countr_zero(access.lanes)];
  return same_in_all_lanes(pair[1], high, access.lanes) &&
         try_one_buffer(access, origin + (Address{high} << 32), LaneOffsets(access, pair[0], 0), alignment);
}

// Describes a swizzled access of several elements as that many pieces.
inline void record_swizzle(MemoryAccess& record, Swizzle swizzle) {
  if (record.bytes <= swizzle.element_bytes) return;
  record.pieces = static_cast<std::uint8_t>((record.bytes + swizzle.element_bytes - 1) / swizzle.element_bytes);
  record.bytes = static_cast<std::uint8_t>(swizzle.element_bytes);
  record.piece_stride = static_cast<std::int32_t>(swizzle.row_bytes());
}

// Scratch memory as one instruction sees it.
struct ScratchFrame {
  Address start;                            // of lane 0's byte 0
  std::uint64_t limit = ~std::uint64_t{0};  // swizzled offsets from here on fail a buffer's range check
};

// Lanes access bytes `lowest` to `highest` of their private memory. `distances` are swizzled, and from
// lane 0's byte `lowest`.
inline bool try_scratch_rows(const VectorAccess& access, ScratchFrame frame, std::uint32_t lowest,
                             std::uint32_t highest, const VectorRegister& distances) {
  const Transfer transfer = access.transfer;
  const std::uint64_t begin = kScratchSwizzle.place(0, lowest);
  const std::uint64_t end = kScratchSwizzle.place(kLanes - 1, std::uint64_t{highest} + transfer.bytes - 1) + 1;
  const Address first = frame.start + begin;
  Buffer* buffer = access.machine().memory.buffer_near(first);
  if (transfer.intent == Intent::kAtomic || end > frame.limit || !in_own_scratch(access.wave, first, end - begin) ||
      buffer == nullptr || !buffer->holds(first, end - begin)) {
    return false;
  }

  if (access.machine().moves_data) buffer->touch(first, end - begin, transfer.intent);
  const bool rows = lowest == highest && transfer.bytes >= kDwordBytes;
  const LaneLayout layout{.start = buffer->host(first),
                          .distances = distances.data(),
                          .lanes = access.lanes,
                          .dword_stride = transfer.bytes > kDwordBytes ? kScratchSwizzle.row_bytes() : kDwordBytes,
                          .shape = rows ? Shape::kRows : Shape::kScattered};
  if (access.machine().record_accesses) {
    record_memory_lanes(access, buffer->physical(first), distances, rows && access.lanes == kAllLanes);
    record_swizzle(access.machine().access, kScratchSwizzle);
    access.machine().access.scratch = true;
    access.machine().access.in_rows = rows;
  }
  access.move(layout);
  return true;
}

// Lanes access their private memory at `offset`, plus their value in `lane_offsets` unless that is null.
inline bool try_scratch(const VectorAccess& access, ScratchFrame frame, const VectorRegister* lane_offsets,
                        std::uint32_t offset) {
  const std::uint32_t alignment = std::min<std::uint32_t>(access.transfer.bytes, kDwordBytes);
  if (lane_offsets != nullptr) {
    const LaneOffsets offsets(access, *lane_offsets, offset);
    if (offsets.lowest != offsets.highest) {
      if (!offsets.aligned_to(alignment)) return false;
      // Offsets so large that these 32 bits wrap are refused before they are used.
      const auto place = [](std::uint32_t at) { return kScratchSwizzle.place_in_record(at); };
      VectorRegister distances;
      for (int lane = 0; lane < kLanes; ++lane)
        distances[lane] = place(offsets.of_lane(lane)) - place(offsets.lowest) + kRowOffsets[lane];
      return try_scratch_rows(access, frame, offsets.lowest, offsets.highest, distances);
    }
    offset = offsets.lowest;
  }
  return (offset & (alignment - 1)) == 0 && try_scratch_rows(access, frame, offset, offset, kRowOffsets);
}

inline void record_lds_lanes(const VectorAccess& access, const LaneOffsets& addresses) {
  if (!access.machine().record_accesses) return;
  access.machine().access.lds_lanes = access.lanes;
  Lanes<std::uint32_t>& recorded = access.machine().access.lds_address;
  const std::uint32_t lowest = addresses.lowest;
#pragma GCC ivdep
  for (int lane = 0; lane < kLanes; ++lane) recorded[lane] = addresses.distances[lane] + lowest;
}

// An access that ends past what the group asked for goes lane by lane, which reports it.
inline bool ends_in_lds(const VectorAccess& access, std::span<std::byte> lds, std::uint64_t end) {
  return end <= lds.size() && end <= access.machine().lds_bytes;
}

inline bool try_lds(const VectorAccess& access, std::span<std::byte> lds, const LaneOffsets& addresses) {
  if (!ends_in_lds(access, lds, std::uint64_t{addresses.highest} + access.transfer.bytes)) return false;
  record_lds_lanes(access, addresses);
  access.move(addresses.layout(access, lds.data() + addresses.lowest));
  return true;
}

}  // namespace gcnsim::isa
