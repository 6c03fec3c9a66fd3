#include "sim/sampling/dependences.h"

#include <algorithm>
#include <bit>

namespace gcnsim::sim {
namespace {

constexpr std::uint64_t kDword = sizeof(std::uint32_t);
constexpr std::uint64_t kRowBytes = kDword * isa::kLanes;

// Calls `visit(lane, address)` for each dword of device memory that an access touches.
template <typename Visit>
void for_each_dword(const isa::MemoryAccess& access, Visit visit) {
  for (int piece = 0; piece < access.pieces; ++piece) {
    for (isa::LaneMask lanes = access.memory_lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const isa::PhysicalAddress first =
          (access.consecutive ? access.address[0] + lane * access.bytes : access.address[lane]) +
          std::int64_t{piece} * access.piece_stride;
      for (std::uint64_t at = first / kDword * kDword; at < first + access.bytes; at += kDword) visit(lane, at);
    }
  }
}

// Whether the record is exact. It assumes that an access stays within its swizzle's elements, and is wholly in range.
bool gives_exact_bytes(const isa::MemoryAccess& record) {
  if (record.bytes > kDword || record.dropped_lanes != 0) return false;
  for (isa::LaneMask lanes = record.consecutive ? 1 : record.memory_lanes; lanes != 0; lanes &= lanes - 1) {
    if (record.address[std::countr_zero(lanes)] % record.bytes != 0) return false;
  }
  return true;
}

}  // namespace

Dependences::Dependences(const Job& job, std::set<const isa::Buffer*> watched)
    : device_(job.device),
      memory_(job.machine.memory),
      watched_(std::move(watched)),
      rows_(job.setup.footprint().waves * scratch_bytes_per_wave(job.launch) / kRowBytes) {}

void Dependences::start_group(isa::Address scratch) {
  if (!rows_.empty()) scratch_ = memory_.physical(scratch);
  ++group_;
  missing_in_lds_.clear();
  std::ranges::fill(rows_, Row{});
}

void Dependences::note(const WaveContext& wave, const isa::Instruction& instruction, std::size_t index, bool steers,
                       std::span<const Line> lines) {
  using enum isa::Cost;
  const isa::Cost cost = instruction.cost;
  const bool writes = cost != kScalarLoad && cost != kVectorLoad && cost != kLdsRead;
  if (!writes && !steers) return;
  const bool reads = steers && cost != kScalarStore && cost != kVectorStore && cost != kLdsWrite;
  const Access access{wave.wave.machine->access, index, instruction.offset, reads, writes, steers};
  if (access.record.lds_lanes != 0) note_lds(access);
  if (access.record.memory_lanes == 0) return;
  if (access.record.scratch) {
    note_scratch(access);
  } else {
    note_buffers(access, lines);
  }
}

// LDS is not tracked by address: any store is assumed to feed any load.
void Dependences::note_lds(const Access& access) {
  if (access.reads && !missing_in_lds_.empty()) throw MissingStores{{missing_in_lds_.begin(), missing_in_lds_.end()}};
  if (!access.steers && std::ranges::count(missing_in_lds_, access.index) == 0) missing_in_lds_.push_back(access.index);
}

void Dependences::note_scratch(const Access& access) {
  const isa::MemoryAccess& record = access.record;
  const auto note_lanes = [&](isa::LaneMask lanes, Row& row) {
    if (access.reads && (row.missing & lanes) != 0) throw MissingStores{{row.store}};
    if (!access.steers) row = {row.missing | lanes, access.index};
  };
  const auto note_row = [&](isa::LaneMask lanes, isa::PhysicalAddress address) {
    Row& row = rows_.at((address - scratch_) / kRowBytes);
    note_lanes(lanes, row);
    if (access.steers && access.writes && record.bytes >= kDword) row.missing &= ~lanes;
  };
  if (record.in_rows) {
    const isa::PhysicalAddress first = record.address[std::countr_zero(record.memory_lanes)];
    for (int piece = 0; piece < record.pieces; ++piece)
      note_row(record.memory_lanes, first + std::int64_t{piece} * record.piece_stride);
    return;
  }
  if (!gives_exact_bytes(record)) {
    for (Row& row : rows_) note_lanes(isa::kAllLanes, row);
    return;
  }
  for_each_dword(record, [&](int, isa::PhysicalAddress address) {
    note_row(isa::LaneMask{1} << (address - scratch_) / kDword % isa::kLanes, address);
  });
}

Dependences::BufferUse* Dependences::use_of(Line line) {
  for (BufferUse& use : buffers_) {
    if (line - use.first < use.lines) return &use;
  }
  return nullptr;
}

void Dependences::BufferUse::note(bool reads, bool writes) {
  is_read |= reads;
  is_written |= writes;
  if (is_read && is_written && !is_watched) throw BufferNeedsWatching{buffer};
}

void Dependences::absorb(const Dependences& others) {
  for (const BufferUse& other : others.buffers_) {
    auto use = std::ranges::find(buffers_, other.buffer, &BufferUse::buffer);
    if (use == buffers_.end()) use = buffers_.insert(use, other);
    use->note(other.is_read, other.is_written);
  }
}

void Dependences::note_buffers(const Access& access, std::span<const Line> lines) {
  bool is_watched = false;
  const auto note_use = [&](BufferUse& use) {
    use.note(access.reads, access.writes);
    is_watched |= use.is_watched;
  };
  BufferUse* use = use_of(lines.front());
  if (use != nullptr && std::ranges::all_of(lines, [&](Line line) { return line - use->first < use->lines; })) {
    note_use(*use);
  } else {
    for_each_dword(access.record, [&](int, isa::PhysicalAddress address) {
      const isa::Buffer* buffer = memory_.buffer_at(address);
      if (buffer == nullptr) return;  // a swizzled access is recorded only roughly
      if (std::ranges::count(buffers_, buffer, &BufferUse::buffer) == 0) {
        buffers_.push_back({buffer, static_cast<Line>(buffer->first_page() / device_.line_bytes),
                            buffer->pages() * isa::kPageBytes / device_.line_bytes, watched_.contains(buffer)});
      }
      note_use(*std::ranges::find(buffers_, buffer, &BufferUse::buffer));
    });
  }
  has_stored_ |= access.writes && access.steers;
  if (is_watched) for_each_dword(access.record, [&](int, isa::PhysicalAddress at) { note_dword(access, at); });
}

void Dependences::note_dword(const Access& access, isa::PhysicalAddress address) {
  const std::uint64_t page = address / isa::kPageBytes;
  if (latest_page_.second == nullptr || latest_page_.first != page) latest_page_ = {page, &pages_[page]};
  Dword& dword = (*latest_page_.second)[address % isa::kPageBytes / kDword];
  dword.group = dword.group == 0 || dword.group == group_ ? group_ : Dword::kManyGroups;
  dword.is_read |= access.reads ? 1 : 0;
  dword.is_written |= access.writes ? 1 : 0;
  if (dword.group == Dword::kManyGroups && dword.is_read != 0 && dword.is_written != 0)
    throw GroupsCommunicate{access.code_offset};
  if (access.reads && dword.missing_store != 0) throw MissingStores{{dword.missing_store - 1U}};
  if (!access.steers) dword.missing_store = access.index + 1;
}

std::vector<isa::Address> Dependences::buffers_that(bool BufferUse::* quality) const {
  std::vector<isa::Address> found;
  for (const BufferUse& use : buffers_) {
    if (use.*quality) found.push_back(use.buffer->address());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace gcnsim::sim
