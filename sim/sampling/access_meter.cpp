#include "sim/sampling/access_meter.h"

#include <bit>

#include "sim/arithmetic.h"

namespace gcnsim::sim {

double load_of_an_l2_line(const Device& device) {
  return 1.0 * device.cu_simds * device.cus * device.line_bytes / device.l2_bytes_per_cycle / device.l2_slices;
}

AccessMeter::AccessMeter(const Device& device)
    : banks_(device),
      line_bytes_(device.line_bytes),
      line_shift_(exact_log2(line_bytes_)),
      coalesced_cycles_(isa::kLanes / device.vmem_coalesced_lanes),
      scattered_cycles_(isa::kLanes / device.vmem_scattered_lanes),
      cu_simds_(device.cu_simds),
      l2_line_(load_of_an_l2_line(device)) {}

// The access's cache lines. Much quicker than the coalescer, since it merges only neighbouring lanes; a repeated line
// counts as a hit. Atomics on one address are not merged, as they take a pass each.
std::span<const Line> AccessMeter::lines_of(const isa::MemoryAccess& access, bool is_atomic) {
  std::size_t count = 0;
  if (access.consecutive) {
    const isa::PhysicalAddress last = access.address[0] + access.bytes * isa::kLanes - 1;
    for (auto line = access.address[0] >> line_shift_; line <= last >> line_shift_ && count < lines_.size(); ++line)
      lines_[count++] = static_cast<Line>(line);
    return std::span(lines_).first(count);
  }
  isa::PhysicalAddress previous = ~isa::PhysicalAddress{0};
  for (isa::LaneMask lanes = access.memory_lanes; lanes != 0; lanes &= lanes - 1) {
    const isa::PhysicalAddress address = access.address[std::countr_zero(lanes)];
    lines_[count] = static_cast<Line>(address >> line_shift_);
    count += (address ^ previous) >> line_shift_ != 0 || (is_atomic && address == previous) ? 1 : 0;
    previous = address;
  }
  return std::span(lines_).first(count);
}

double AccessMeter::scratch_lines(const isa::MemoryAccess& access) {
  if (!access.in_rows) return access.pieces * static_cast<double>(lines_of(access, false).size());
  const int lanes_in_line = std::min<int>(isa::kLanes, line_bytes_ / access.bytes);
  int lines = 0;
  for (int lane = 0; lane < isa::kLanes; lane += lanes_in_line)
    lines += access.memory_lanes >> lane << (isa::kLanes - lanes_in_line) != 0 ? 1 : 0;
  return access.pieces * lines;
}

std::span<const Line> AccessMeter::measure(isa::Cost cost, const isa::MemoryAccess& access, Load& load) {
  const bool is_atomic = cost == isa::Cost::kVectorAtomic || cost == isa::Cost::kLdsAtomic;
  if (access.lds_lanes != 0) load[Resource::kLdsBanks] += cu_simds_ * banks_.cycles(access, is_atomic).total;
  if (access.memory_lanes == 0) return {};
  if (access.scratch) {
    const double lines = scratch_lines(access);
    load[Resource::kAddresses] += cu_simds_ * std::max<double>(coalesced_cycles_, lines);
    load[Resource::kScratch] += l2_line_ * lines;
    if (cost == isa::Cost::kVectorStore) load[Resource::kStores] += l2_line_ * lines;
    return {};
  }

  const std::span<const Line> lines = lines_of(access, is_atomic);
  if (isa::is_vector_memory(cost)) {
    const auto count = static_cast<double>(lines.size());
    std::uint64_t sets = 0;
    for (const Line line : lines) sets |= std::uint64_t{1} << line % 64;
    const bool is_compact = access.bytes <= 4 && !is_atomic && count <= coalesced_cycles_ + 1;
    load[Resource::kAddresses] +=
        cu_simds_ * (is_compact ? coalesced_cycles_ : std::max<double>(scattered_cycles_, count));
    // Counts only heavy conflicts, since even random lines share a set now and then.
    load[Resource::kL1Sets] += cu_simds_ * std::max(0.0, count - 2 * std::popcount(sets));
  }
  return lines;
}

}  // namespace gcnsim::sim
