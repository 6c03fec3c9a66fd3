#include "sim/cu/coalescer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "isa/memory/lane_runs.h"
#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

constexpr int kQuad = 4;

// In one piece, as the host cannot forward several narrow stores to the wide load that soon follows.
inline LineAccess& put(LineAccess& place, LineAccess access) {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t word = access.line | std::uint64_t{access.parts} << 32 | std::uint64_t{access.repeats} << 48;
  std::memcpy(&place, &word, sizeof word);
  return place;
}

// Whether, among `count` lanes from `first`, each quad's addresses lie within four elements.
bool quads_are_compact(const isa::MemoryAccess& access, isa::LaneMask starts, int first, int count) {
  // A quad that lies within one run does.
  constexpr isa::LaneMask kWithinQuads = 0xeeee'eeee'eeee'eeee;
  for (isa::LaneMask split = starts & kWithinQuads & isa::kAllLanes >> (isa::kLanes - count) << first; split != 0;) {
    const int quad = std::countr_zero(split) & -kQuad;
    split &= ~(isa::LaneMask{15} << quad);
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

// The most distinct units of 2^shift bytes that a quad needs from one of `banks` banks, and at least 1.
int busiest_bank(const isa::MemoryAccess& access, int quad, int shift, int banks) {
  std::array<isa::PhysicalAddress, kQuad> units{};
  int count = 0;
  int most = 1;
  for (int lane = quad; lane < quad + kQuad; ++lane) {
    if ((access.memory_lanes >> lane & 1) == 0) continue;
    const isa::PhysicalAddress unit = access.address[lane] >> shift;
    bool is_new = true;
    int sharers = 1;
    for (int other = 0; other < count; ++other) {
      is_new &= units[other] != unit;
      sharers += ((units[other] ^ unit) & (banks - 1)) == 0 ? 1 : 0;
    }
    if (!is_new) continue;
    units[count++] = unit;
    most = std::max(most, sharers);
  }
  return most;
}

}  // namespace

Coalescer::Coalescer(const Device& device)
    : coalesce_(isa::ByPath<decltype(coalesce_)>::of([](auto path) {
                  return &isa::Compiled<path()>::template run<coalesce_on<path()>, Coalescer&, const isa::MemoryAccess&,
                                                              isa::Cost, Result&>;
                }).on(isa::best_host_path())),
      line_shift_(exact_log2(device.line_bytes)),
      coalesced_lanes_(std::max(device.vmem_coalesced_lanes, device.vmem_scattered_lanes)),
      scattered_lanes_(device.vmem_scattered_lanes),
      triple_passes_(device.vmem_triple_passes),
      strided_cycles_(device.vmem_strided_cycles),
      merges_strided_(device.l1_merges_strided != 0),
      tag_banks_(device.l1_tag_banks),
      row_shift_(exact_log2(device.l1_row_bytes)),
      dword_banks_(device.l1_dword_banks) {}

// For `count` lanes from `first`. A quad takes a pass for each row that it needs from one tag bank, or for each element
// from one data bank.
int Coalescer::scattered_cycles(const isa::MemoryAccess& access, int first, int count) const {
  if (tag_banks_ == 0 || access.consecutive) return count / scattered_lanes_;
  const int element_shift = exact_log2(static_cast<int>(std::bit_ceil(std::max<unsigned>(access.bytes, 4))));
  const int data_banks = access.bytes <= 4 ? dword_banks_ : std::max(1, 1 << row_shift_ >> element_shift);
  int passes = 0;
  for (int quad = first; quad < first + count; quad += kQuad) {
    passes += std::max(busiest_bank(access, quad, row_shift_, tag_banks_),
                       busiest_bank(access, quad, element_shift, data_banks));
  }
  return passes * kQuad / scattered_lanes_;
}

Coalescer::Addressing Coalescer::addressing(const isa::MemoryAccess& access, isa::Cost cost,
                                            isa::LaneMask starts) const {
  if (access.bytes > 4 || cost == isa::Cost::kVectorAtomic) {
    const int cycles = tag_banks_ == 0 ? access.pieces * isa::kLanes / scattered_lanes_
                                       : access.pieces * scattered_cycles(access, 0, isa::kLanes);
    if (access.bytes <= 8 || quads_are_compact(access, starts, 0, isa::kLanes)) return {cycles};
    return {.cycles = access.bytes == 12 ? cycles * triple_passes_ : cycles + strided_cycles_,
            .unmerged = !merges_strided_};
  }
  if (access.consecutive || access.memory_lanes == 0) return {access.pieces * isa::kLanes / coalesced_lanes_};
  const int lanes = std::max(coalesced_lanes_, kQuad);
  int cycles = 0;
  for (int first = 0; first < isa::kLanes; first += lanes) {
    cycles += quads_are_compact(access, starts, first, lanes) ? lanes / coalesced_lanes_
                                                              : scattered_cycles(access, first, lanes);
  }
  return {access.pieces * cycles};
}

void Coalescer::find_lines(const isa::MemoryAccess& access, isa::Cost cost, isa::LaneMask starts) {
  count_ = 0;
  if (access.consecutive && access.pieces == 1) return add_only_run(access.address[0], access.bytes * isa::kLanes);
  for (int piece = 0; piece < access.pieces; ++piece) {
    const std::int64_t offset = std::int64_t{piece} * access.piece_stride;
    if (access.consecutive) {
      add_run(access.address[0] + offset, access.bytes * isa::kLanes);
      continue;
    }
    isa::for_each_run(starts, access.memory_lanes, [&](int first, int last) {
      const auto bytes = static_cast<std::uint32_t>(access.address[last] - access.address[first] + access.bytes);
      cost == isa::Cost::kVectorLoad ? add_load(access.address[first] + offset, bytes)
                                     : add_run(access.address[first] + offset, bytes);
    });
  }
  if (cost == isa::Cost::kVectorAtomic && !access.consecutive) count_repeats(access);
}

template <isa::HostPath kPath>
void Coalescer::coalesce_on(Coalescer& self, const isa::MemoryAccess& access, isa::Cost cost, Result& result) {
  const isa::LaneMask lanes = access.memory_lanes;
  const isa::LaneMask starts = access.consecutive || lanes <= 1
                                   ? lanes & 1
                                   : isa::run_starts<isa::PhysicalAddress>(access.address, access.bytes, lanes, kPath);
  result.addressing = isa::is_vector_memory(cost) ? self.addressing(access, cost, starts) : Addressing{0};
  self.find_lines(access, cost, starts);
  result.lines = {self.lines_.data(), self.count_};
}

inline LineAccess& Coalescer::entry_for(Line line) {
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b1;
  for (std::size_t bucket = line * kGoldenRatio >> (32 - kHashBits);; bucket = (bucket + 1) % index_of_.size()) {
    const std::size_t entry = index_of_[bucket];
    if (entry >= count_ || bucket_of_[entry] != bucket) {
      index_of_[bucket] = static_cast<std::uint16_t>(count_);
      bucket_of_[count_] = static_cast<std::uint16_t>(bucket);
      return put(lines_[count_++], {.line = line, .parts = 0, .repeats = 1});
    }
    if (lines_[entry].line == line) return lines_[entry];
  }
}

template <typename Visit>
inline void Coalescer::for_each_line(isa::PhysicalAddress address, std::uint32_t bytes, Visit visit) const {
  const int part_shift = line_shift_ - exact_log2(kLineParts);
  const std::uint64_t last_part = (address + bytes - 1) >> part_shift;
  for (std::uint64_t part = address >> part_shift; part <= last_part; part = (part | (kLineParts - 1)) + 1) {
    const std::uint64_t covered = std::min<std::uint64_t>(last_part - part + 1, kLineParts);
    visit(static_cast<Line>(part / kLineParts), static_cast<LineParts>(((1U << covered) - 1) << part % kLineParts));
  }
}

inline void Coalescer::add_run(isa::PhysicalAddress address, std::uint32_t bytes) {
  for_each_line(address, bytes, [&](Line line, LineParts parts) { entry_for(line).parts |= parts; });
}

// No line can come twice, so none is looked for.
inline void Coalescer::add_only_run(isa::PhysicalAddress address, std::uint32_t bytes) {
  for_each_line(address, bytes, [&](Line line, LineParts parts) { put(lines_[count_++], {line, parts, 1}); });
}

// A load fetches whole lines, so the parts that it touches are not recorded.
inline void Coalescer::add_load(isa::PhysicalAddress address, std::uint32_t bytes) {
  for (std::uint64_t line = address >> line_shift_; line <= (address + bytes - 1) >> line_shift_; ++line)
    entry_for(static_cast<Line>(line));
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
