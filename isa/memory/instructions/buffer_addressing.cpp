#include "isa/memory/instructions/buffer_addressing.h"

#include "isa/memory/instructions/vector_memory.h"
#include "isa/memory/transfer/whole_wave.h"

namespace gcnsim::isa {

std::uint32_t BufferAddressing::address_stride() const {
  return resource_.stride() | (format_extends_stride() ? resource_.data_format() << 14 : 0);
}

std::uint64_t BufferAddressing::place(std::uint32_t index, std::uint32_t offset) const {
  if (resource_.swizzled()) return resource_.swizzle().place(index, offset, address_stride());
  return std::uint64_t{index} * address_stride() + offset;
}

bool BufferAddressing::in_range(std::uint32_t index, std::uint32_t offset) const {
  const bool indexed = instruction_.memory.idxen;
  const std::uint32_t stride = resource_.stride();
  if (instruction_.generation == Generation::kGfx9) {
    return stride != 0 && indexed ? index < resource_.records() : offset < byte_limit();
  }
  const bool counts_bytes = stride == 0 || (instruction_.generation == Generation::kGfx8 && !resource_.swizzled());
  if (counts_bytes) return place(index, offset) < byte_limit();
  return index < resource_.records() && (offset < stride || !(indexed || resource_.adds_lane()));
}

LaneTransfer BufferAddressing::locate(int lane, std::uint32_t bytes, Intent intent) const {
  const MemoryModifiers modifiers = instruction_.memory;
  const VectorRegister* vgprs = wave_.vgpr.data() + instruction_.src[kAddress].code;
  const Address kept_bits = -Address{alignment(bytes)};
  LaneTransfer transfer(wave_, lane, intent);
  if (unbound()) {
    transfer.add_dropped(bytes);
    return transfer;
  }
  if (modifiers.addr64) {
    const Address pointer = Address{vgprs[1][lane]} << 32 | vgprs[0][lane];
    // The base has 48 bits, and LLVM puts negative offsets there, so the sum must wrap at the same width.
    constexpr Address kAddressBits = (Address{1} << 48) - 1;
    transfer.add_memory((start() + pointer + instruction_.immediate) & kAddressBits & kept_bits, bytes);
    return transfer;
  }

  const std::uint32_t index = (modifiers.idxen ? vgprs[0][lane] : 0) + (resource_.adds_lane() ? lane : 0);
  std::uint32_t offset = (modifiers.offen ? vgprs[modifiers.idxen ? 1 : 0][lane] : 0) + instruction_.immediate;
  offset -= (start() + offset) & ~kept_bits;
  const Buffer* buffer = wave_.machine->memory.buffer_near(resource_.base());
  const bool scratch = buffer != nullptr && buffer->contents() == Contents::kScratch;

  // Formatted accesses and atomics pass or fail whole, others dword by dword.
  const std::uint32_t checked_bytes =
      kind_ == Kind::kFormatted || intent == Intent::kAtomic ? bytes : std::min(bytes, kDwordBytes);
  for (std::uint32_t done = 0; done < bytes; done += checked_bytes) {
    const std::uint32_t last_dword = (checked_bytes - 1) / kDwordBytes * kDwordBytes;
    const bool passes = in_range(index, offset + done) && in_range(index, offset + done + last_dword);
    const auto add = [&](std::uint32_t at, std::uint32_t size) {
      const Address address = start() + place(index, at);
      // The range check would otherwise hide a stack overflow.
      if (scratch) require_own_scratch(wave_, address, size, intent, lane);
      passes ? transfer.add_memory(address, size) : transfer.add_dropped(size);
    };
    if (resource_.swizzled()) {
      resource_.swizzle().for_each_element(offset + done, checked_bytes, add);
    } else {
      add(offset + done, checked_bytes);
    }
  }
  return transfer;
}

void BufferAddressing::finish_record() const {
  if (resource_.swizzled() && !instruction_.memory.addr64) record_swizzle(wave_.machine->access, resource_.swizzle());
}

namespace {

[[gnu::noinline]] void buffer_lane_by_lane(const VectorAccess& access, const Instruction& instruction) {
  const BufferAddressing addressing(access.wave, instruction);
  for_each_lane(access.lanes, [&](int lane) {
    addressing.locate(lane, access.transfer.bytes, access.transfer.intent).perform(access);
  });
  addressing.finish_record();
}

// Fast paths for the three ways in which compilers use buffers: with pointers, for scratch, and as plain bytes.
bool try_whole_wave(const VectorAccess& access, const Instruction& instruction) {
  const BufferAddressing addressing(access.wave, instruction);
  if (addressing.unbound()) return false;
  const BufferResource& resource = addressing.resource();
  const VectorRegister* vgprs = access.wave.vgpr.data() + instruction.src[kAddress].code;
  const std::uint32_t alignment = addressing.alignment(access.transfer.bytes);
  if (instruction.memory.addr64)
    return try_one_buffer(access, addressing.start() + instruction.immediate, vgprs, alignment);
  if (instruction.memory.idxen || resource.stride() != 0) return false;

  if (resource.swizzled()) {
    return resource.adds_lane() && resource.swizzle() == kScratchSwizzle &&
           (addressing.start() & (alignment - 1)) == 0 &&
           try_scratch(access, {addressing.start(), addressing.byte_limit()},
                       instruction.memory.offen ? vgprs : nullptr, instruction.immediate);
  }
  if (resource.adds_lane()) return false;
  const LaneOffsets offsets(access, instruction.memory.offen ? *vgprs : kNoOffsets, instruction.immediate);
  return std::uint64_t{offsets.highest} + access.transfer.bytes <= addressing.byte_limit() &&
         try_one_buffer(access, addressing.start(), offsets, alignment);
}

void locate_buffer(const VectorAccess& access, const Instruction& instruction) {
  if (!try_whole_wave(access, instruction)) buffer_lane_by_lane(access, instruction);
}

}  // namespace

constinit const Accessor kBufferAccessor = accessor_of<access_vector_memory<locate_buffer>>();

void store_buffer_from_lds(Wave& wave, const Instruction& instruction) {
  reset_record(*wave.machine, kDwordBytes);
  const BufferAddressing addressing(wave, instruction);
  for_each_lane(wave.exec(), [&](int lane) {
    LaneTransfer source(wave, lane, Intent::kLoad);
    source.add_lds(wave.lds, lds_address_of_lane(wave, instruction, lane), kDwordBytes);
    addressing.locate(lane, kDwordBytes, Intent::kStore).write(source.read());
  });
  addressing.finish_record();
}

}  // namespace gcnsim::isa
