#include "isa/memory/instructions/scalar_memory.h"

#include <algorithm>

#include "isa/execution/scalar_operands.h"
#include "isa/memory/access_marks.h"
#include "isa/memory/address_space.h"
#include "isa/memory/transfer/lane_transfer.h"

namespace gcnsim::isa {
namespace {

// The leading bytes of an access that pass its range check.
struct ScalarRange {
  Address address;
  std::uint32_t bytes;
  bool cut_short = false;
};

template <ScalarBase kKind>
ScalarRange scalar_range(Wave& wave, const Instruction& instruction, std::uint32_t bytes) {
  constexpr Address kWholeDwords = -Address{kDwordBytes};
  // A scratch offset in a register counts bytes for each lane.
  const std::uint64_t scale = kKind == ScalarBase::kScratch ? kLanes : 1;
  const std::uint64_t offset = read_scalar(wave, instruction.src[kScalarOffset]) * scale + instruction.immediate;
  if constexpr (kKind != ScalarBase::kResource) {
    return {(read_scalar64(wave, instruction.src[kBase]) + offset) & kWholeDwords, bytes};
  } else {
    const BufferResource resource(wave, instruction);
    const std::uint64_t size = std::uint64_t{resource.records()} * std::max(resource.stride(), 1U);
    const std::uint64_t first = offset & kWholeDwords;
    const std::uint64_t left = first < size ? (size - first + kDwordBytes - 1) & kWholeDwords : 0;
    return {(resource.base() & kWholeDwords) + first, static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, left)),
            left < bytes};
  }
}

// Compilers widen a scalar load as far as its alignment allows, so one that starts inside a buffer may
// overhang the end. The result is the number of bytes to check.
std::uint32_t without_overhang(const Buffer& buffer, ScalarRange range) {
  constexpr std::uint32_t kLeastAlignment = 16;
  if (!buffer.holds(range.address, 1)) return range.bytes;
  const Address end = buffer.address() + buffer.size();
  const Address alignment = std::max(kLeastAlignment, std::bit_ceil(range.bytes));
  const bool harmless = range.address + range.bytes <= (end + alignment - 1) / alignment * alignment;
  return harmless ? static_cast<std::uint32_t>(std::min<Address>(range.bytes, end - range.address)) : range.bytes;
}

// The host's view of a range.
struct ScalarBytes {
  std::span<std::byte> inside;
  std::span<std::byte> padding;  // what follows, past the end of the buffer
};

[[gnu::always_inline]] inline ScalarBytes locate_scalar(Wave& wave, ScalarRange range, Intent intent) {
  Machine& machine = *wave.machine;
  reset_record(machine, range.bytes);
  machine.access.dropped_lanes = range.cut_short ? 1 : 0;
  if (range.bytes == 0) return {};
  Buffer* buffer = machine.memory.buffer_near(range.address);
  const bool scratch = buffer != nullptr && buffer->contents() == Contents::kScratch;
  if (scratch && buffer->holds(range.address, 1)) require_own_scratch(wave, range.address, range.bytes, intent, {});
  ScalarBytes found;
  std::uint32_t inside = range.bytes;
  if (buffer == nullptr || !buffer->holds(range.address, range.bytes) || !buffer->permits(intent, range.address))
      [[unlikely]] {
    if (buffer != nullptr && intent == Intent::kLoad) inside = without_overhang(*buffer, range);
    inside = machine.memory.without_overrun(range.address, inside, intent);
    if (buffer == nullptr || inside != 0) buffer = &machine.memory.buffer_for(range.address, inside, intent);
    found.padding = buffer->padding(range.address + inside, range.bytes - inside);
  }
  if (inside != 0) {
    if (machine.marks != nullptr && !scratch) machine.marks->mark(*buffer, range.address, inside, intent);
    buffer->touch(range.address, inside, intent);
    found.inside = {buffer->host(range.address), inside};
  }
  if (machine.record_accesses) {
    machine.access.memory_lanes = 1;
    machine.access.scratch = scratch;
    machine.access.address[0] = buffer->physical(range.address);
  }
  return found;
}

}  // namespace

template <ScalarBase kKind>
void load_scalar(Wave& wave, const Instruction& instruction) {
  const std::span<std::byte> dst = std::as_writable_bytes(scalar_registers(wave, instruction.dst));
  const auto [inside, padding] = locate_scalar(wave, scalar_range<kKind>(wave, instruction, dst.size()), Intent::kLoad);
  const auto after_inside = std::ranges::copy(inside, dst.begin()).out;
  std::fill(std::ranges::copy(padding, after_inside).out, dst.end(), std::byte{0});
}

template <ScalarBase kKind>
void store_scalar(Wave& wave, const Instruction& instruction) {
  const std::span<const std::byte> data = std::as_bytes(scalar_registers(wave, instruction.src[kData]));
  const auto [inside, padding] =
      locate_scalar(wave, scalar_range<kKind>(wave, instruction, data.size()), Intent::kStore);
  std::ranges::copy(data.first(inside.size()), inside.begin());
  std::ranges::copy(data.subspan(inside.size(), padding.size()), padding.begin());
}

template void load_scalar<ScalarBase::kPointer>(Wave&, const Instruction&);
template void load_scalar<ScalarBase::kResource>(Wave&, const Instruction&);
template void load_scalar<ScalarBase::kScratch>(Wave&, const Instruction&);
template void store_scalar<ScalarBase::kPointer>(Wave&, const Instruction&);
template void store_scalar<ScalarBase::kResource>(Wave&, const Instruction&);
template void store_scalar<ScalarBase::kScratch>(Wave&, const Instruction&);

std::byte* locate_scalar_atomic(Wave& wave, const Instruction& instruction, std::uint32_t bytes) {
  ScalarRange range = instruction.opcode->signature.src[kBase] == Type::kB128
                          ? scalar_range<ScalarBase::kResource>(wave, instruction, bytes)
                          : scalar_range<ScalarBase::kPointer>(wave, instruction, bytes);
  require_aligned_atomic(range.address, bytes, Intent::kAtomic, {});
  if (range.bytes < bytes) range.bytes = 0;
  const auto [inside, padding] = locate_scalar(wave, range, Intent::kAtomic);
  if (inside.empty()) return padding.data();
  // Buffer and padding are separate on the host, so an atomic that straddles them is still a fault.
  if (!padding.empty()) wave.machine->memory.buffer_for(range.address, bytes, Intent::kAtomic);
  return inside.data();
}

}  // namespace gcnsim::isa
