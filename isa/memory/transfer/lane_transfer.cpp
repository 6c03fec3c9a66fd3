#include "isa/memory/transfer/lane_transfer.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/error.h"
#include "isa/memory/transfer/whole_wave.h"

namespace gcnsim::isa {

namespace {

// Each of a wave's lanes counts its private memory from 0. Negative offsets wrap at 32 bits before they are swizzled.
std::int64_t private_offset(const Wave& wave, Address address) {
  const Address distance = address - wave.scratch_base;
  const auto [element_bytes, records] = kScratchSwizzle;
  return static_cast<std::int32_t>(distance / records / element_bytes * element_bytes + distance % element_bytes);
}

// Tells a stack overflow from a bad index into a stack that had room. LLVM's stack pointer counts bytes for all lanes.
bool is_at_top_of_stack(const Wave& wave, std::int64_t offset) {
  constexpr int kStackPointer = 32;
  constexpr std::int64_t kReachOfAnInstruction = 4096;
  return wave.has_stack && offset >= 0 && offset < wave.sgpr[kStackPointer] / kLanes + kReachOfAnInstruction;
}

// `reach` is the part of the allocation that M0 allows. Compilers may widen a load past the end of what it needs.
void report_lds_overrun(const Wave& wave, std::size_t reach, std::uint32_t address, std::uint32_t size, Intent intent,
                        int lane) {
  Machine& machine = *wave.machine;
  const std::uint64_t own = std::min<std::uint64_t>(reach, machine.lds_bytes);
  if (std::uint64_t{address} + (intent == Intent::kLoad ? 1 : size) <= own) return;
  const bool is_lost = std::uint64_t{address} + size > reach;
  const bool faults = is_lost && intent != Intent::kLoad && machine.lds_loss_faults;
  if (!faults && !machine.memory.first_overrun().empty()) return;
  const std::string overrun = fmt::format("{} of LDS is outside the {} that {}", describe_access(intent, address, size),
                                          count_bytes(own), own < machine.lds_bytes ? "M0 allows" : "the group has");
  if (faults) throw Fault(overrun + "; an index is wrong, or the launch needs more dynamic LDS", lane);
  machine.memory.note_overrun(overrun + (is_lost ? "; there, as on a card, loads give zeros and stores are dropped"
                                                 : "; it works only because the allocation is rounded up"));
}

}  // namespace

void require_own_scratch(const Wave& wave, Address address, std::uint32_t size, Intent intent,
                         std::optional<int> lane) {
  if (in_own_scratch(wave, address, size)) return;
  const std::int64_t offset = private_offset(wave, address);
  const std::int64_t end = wave.scratch_bytes / kLanes;
  const std::string miss = offset < 0      ? fmt::format("is {} before", count_bytes(-offset))
                           : offset >= end ? fmt::format("is {} past the end of", count_bytes(offset - end))
                                           : "runs past the end of";
  const bool is_stack = is_at_top_of_stack(wave, offset);
  throw Fault(fmt::format("{} overflow: {} {} the work-item's {} ({}){}", is_stack ? "stack" : "scratch",
                          describe_access(intent, address, size), miss, is_stack ? "stack" : "private memory",
                          count_bytes(end), is_stack ? "; the calls go too deep" : ""),
              lane);
}

void require_aligned_atomic(Address address, std::uint32_t size, Intent intent, std::optional<int> lane) {
  if (intent != Intent::kAtomic || address % size == 0) return;
  throw Fault(describe_access(intent, address, size) + " is misaligned", lane);
}

void LaneTransfer::add_memory(Address address, std::uint32_t size) {
  Machine& machine = *wave_.machine;
  Buffer* near = machine.memory.buffer_near(address);
  const bool scratch = near != nullptr && near->contents() == Contents::kScratch;
  if (scratch && near->holds(address, 1)) require_own_scratch(wave_, address, size, intent_, lane_);
  const std::uint32_t inside = machine.memory.without_overrun(address, size, intent_);
  Buffer& buffer = inside == 0 ? *near : machine.memory.buffer_for(address, inside, intent_, lane_);
  require_aligned_atomic(address, size, intent_, lane_);
  if (inside != 0) {
    if (machine.marks != nullptr && machine.moves_data && !scratch)
      machine.marks->mark(buffer, address, inside, intent_);
    if (machine.moves_data) buffer.touch(address, inside, intent_);
    add(buffer.host(address), inside);
  }
  if (inside < size) add(buffer.padding(address + inside, size - inside).data(), size - inside);

  MemoryAccess& record = machine.access;
  if (!machine.record_accesses || (record.memory_lanes >> lane_ & 1) != 0) return;
  record.scratch = scratch && (record.scratch || record.memory_lanes == 0);
  record.memory_lanes |= LaneMask{1} << lane_;
  record.address[lane_] = buffer.physical(address);
}

void LaneTransfer::add_private(std::uint32_t offset, std::uint32_t size) {
  kScratchSwizzle.for_each_element(offset, size, [&](std::uint32_t at, std::uint32_t length) {
    const Address address = wave_.scratch_base + kScratchSwizzle.place(lane_, at);
    require_own_scratch(wave_, address, length, intent_, lane_);
    add_memory(address, length);
  });
}

void LaneTransfer::add_lds(std::span<std::byte> lds, std::uint32_t address, std::uint32_t size) {
  if (lds.data() == wave_.lds.data()) report_lds_overrun(wave_, lds.size(), address, size, intent_, lane_);
  const std::uint32_t step = intent_ == Intent::kAtomic ? size : std::min(size, kDwordBytes);
  for (std::uint64_t at = address; at < std::uint64_t{address} + size; at += step) {
    add(at + step <= lds.size() ? lds.data() + at : nullptr, step);
  }
  Machine& machine = *wave_.machine;
  if (!machine.record_accesses) return;
  machine.access.lds_lanes |= LaneMask{1} << lane_;
  machine.access.lds_address[lane_] = address;
}

LaneBytes LaneTransfer::read() const {
  LaneBytes bytes{};
  if (!wave_.machine->moves_data) return bytes;
  std::byte* to = bytes.data();
  for (const Run& run : std::span(runs_).first(run_count_)) {
    if (run.host != nullptr) std::copy_n(run.host, run.size, to);
    to += run.size;
  }
  return bytes;
}

void LaneTransfer::write(const LaneBytes& bytes) const {
  if (!wave_.machine->moves_data) return;
  const std::byte* from = bytes.data();
  for (const Run& run : std::span(runs_).first(run_count_)) {
    if (run.host != nullptr) std::copy_n(from, run.size, run.host);
    from += run.size;
  }
}

void LaneTransfer::perform(const VectorAccess& access) const {
  LaneBytes bytes = intent_ == Intent::kStore ? LaneBytes{} : read();
  access.move({.start = bytes.data(), .distances = kNoOffsets.data(), .lanes = LaneMask{1} << lane_});
  if (intent_ != Intent::kLoad) write(bytes);
}

}  // namespace gcnsim::isa
