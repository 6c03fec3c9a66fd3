#include "sim/cu/coalescer.h"

#include <algorithm>
#include <bit>

#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

constexpr int kQuad = 4;

// Whether, among `count` lanes from `first`, each quad's addresses lie within four elements.
bool quads_are_compact(const isa::MemoryAccess& access, int first, int count) {
  for (int quad = first; quad < first + count; quad += kQuad) {
    isa::PhysicalAddress lowest = ~isa::PhysicalAddress{0};
    isa::PhysicalAddress highest = 0;
    for (int lane = quad; lane < quad + kQuad; ++lane) {
      const isa::PhysicalAddress inactive = (access.memory_lanes >> lane & 1) - 1;
      lowest = std::min(lowest, access.address[lane] | inactive);
      highest = std::max(highest, access.address[lane] & ~inactive);
    }
    if (highest > lowest && highest - lowest >= isa::PhysicalAddress{access.bytes} * kQuad) return false;
  }
  return true;
}

bool is_wide_and_strided(const isa::MemoryAccess& access) {
  return access.bytes > 8 && !access.consecutive && !quads_are_compact(access, 0, isa::kLanes);
}

}  // namespace

Coalescer::Coalescer(const Device& device)
    : line_shift_(exact_log2(device.line_bytes)),
      coalesced_lanes_(std::max(device.vmem_coalesced_lanes, device.vmem_scattered_lanes)),
      scattered_lanes_(device.vmem_scattered_lanes),
      triple_passes_(device.vmem_triple_passes),
      strided_cycles_(device.vmem_strided_cycles),
      merges_strided_(device.l1_merges_strided != 0) {}

Coalescer::Addressing Coalescer::addressing(const isa::MemoryAccess& access, isa::Cost cost) const {
  if (access.bytes > 4 || cost == isa::Cost::kVectorAtomic) {
    const int cycles = access.pieces * isa::kLanes / scattered_lanes_;
    if (!is_wide_and_strided(access)) return {cycles};
    return {.cycles = access.bytes == 12 ? cycles * triple_passes_ : cycles + strided_cycles_,
            .unmerged = !merges_strided_};
  }
  if (access.consecutive || access.memory_lanes == 0) return {access.pieces * isa::kLanes / coalesced_lanes_};
  const int lanes = std::max(coalesced_lanes_, kQuad);
  int cycles = 0;
  for (int first = 0; first < isa::kLanes; first += lanes) {
    cycles += lanes / (quads_are_compact(access, first, lanes) ? coalesced_lanes_ : scattered_lanes_);
  }
  return {access.pieces * cycles};
}

std::span<const LineAccess> Coalescer::lines(const isa::MemoryAccess& access, isa::Cost cost) {
  count_ = 0;
  for (int piece = 0; piece < access.pieces && access.memory_lanes != 0; ++piece) {
    const std::int64_t offset = std::int64_t{piece} * access.piece_stride;
    if (access.consecutive) {
      add_run(access.address[0] + offset, access.bytes * isa::kLanes);
    } else if (cost == isa::Cost::kVectorLoad) {
      add_loads(access, offset);
    } else {
      for (isa::LaneMask lanes = access.memory_lanes; lanes != 0; lanes &= lanes - 1) {
        add_run(access.address[std::countr_zero(lanes)] + offset, access.bytes);
      }
    }
  }
  if (cost == isa::Cost::kVectorAtomic && !access.consecutive) count_repeats(access);
  return {lines_.data(), count_};
}

inline LineAccess& Coalescer::entry_for(Line line) {
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b1;
  for (std::size_t bucket = line * kGoldenRatio >> (32 - kHashBits);; bucket = (bucket + 1) % index_of_.size()) {
    const std::size_t entry = index_of_[bucket];
    if (entry >= count_ || bucket_of_[entry] != bucket) {
      index_of_[bucket] = static_cast<std::uint16_t>(count_);
      bucket_of_[count_] = static_cast<std::uint16_t>(bucket);
      return lines_[count_++] = {.line = line, .parts = 0, .repeats = 1};
    }
    if (lines_[entry].line == line) return lines_[entry];
  }
}

inline void Coalescer::add_run(isa::PhysicalAddress address, std::uint32_t bytes) {
  const int part_shift = line_shift_ - exact_log2(kLineParts);
  const std::uint64_t last_part = (address + bytes - 1) >> part_shift;
  for (std::uint64_t part = address >> part_shift; part <= last_part; part = (part | (kLineParts - 1)) + 1) {
    const std::uint64_t covered = std::min<std::uint64_t>(last_part - part + 1, kLineParts);
    entry_for(static_cast<Line>(part / kLineParts)).parts |=
        static_cast<LineParts>(((1U << covered) - 1) << part % kLineParts);
  }
}

// A load fetches whole lines, so the parts that it touches are not recorded.
void Coalescer::add_loads(const isa::MemoryAccess& access, std::int64_t piece_offset) {
  std::uint64_t previous = ~std::uint64_t{0};
  for (isa::LaneMask lanes = access.memory_lanes; lanes != 0; lanes &= lanes - 1) {
    const isa::PhysicalAddress address = access.address[std::countr_zero(lanes)] + piece_offset;
    const std::uint64_t first = address >> line_shift_;
    const std::uint64_t last = (address + access.bytes - 1) >> line_shift_;
    if (first != previous) entry_for(static_cast<Line>(first));
    if (last != first) entry_for(static_cast<Line>(last));
    previous = last;
  }
}

void Coalescer::count_repeats(const isa::MemoryAccess& access) {
  std::array<isa::PhysicalAddress, isa::kLanes> addresses{};
  auto* end = addresses.begin();
  for (isa::LaneMask lanes = access.memory_lanes; lanes != 0; lanes &= lanes - 1) {
    *end++ = access.address[std::countr_zero(lanes)];
  }
  std::sort(addresses.begin(), end);
  for (auto* run = addresses.begin(); run != end;) {
    auto* const run_end = std::find_if(run, end, [&](isa::PhysicalAddress other) { return other != *run; });
    std::uint16_t& repeats = entry_for(static_cast<Line>(*run >> line_shift_)).repeats;
    repeats = std::max(repeats, static_cast<std::uint16_t>(run_end - run));
    run = run_end;
  }
}

}  // namespace gcnsim::sim
