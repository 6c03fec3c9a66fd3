// FLAT, GLOBAL and SCRATCH instructions.

#include <fmt/format.h>

#include "isa/error.h"
#include "isa/execution/scalar_operands.h"
#include "isa/memory/instructions/vector_memory.h"
#include "isa/memory/transfer/lane_transfer.h"
#include "isa/memory/transfer/whole_wave.h"

namespace gcnsim::isa {
namespace {

constexpr std::uint32_t kSharedHigh = kSharedAperture >> 32;
constexpr std::uint32_t kPrivateHigh = kPrivateAperture >> 32;

// Unlike a DS instruction, a FLAT one that misses the group's LDS is a memory violation.
void require_in_lds(const VectorAccess& access, std::uint32_t address, int lane) {
  const Transfer transfer = access.transfer;
  require_aligned_atomic(kSharedAperture + address, transfer.bytes, transfer.intent, lane);
  if (std::uint64_t{address} + transfer.bytes <= access.wave.lds.size()) return;
  throw Fault(
      fmt::format("{} is outside the group's LDS ({} bytes)",
                  describe_access(transfer.intent, kSharedAperture + address, transfer.bytes), access.wave.lds.size()),
      lane);
}

[[gnu::noinline]] void flat_lane_by_lane(const VectorAccess& access, const VectorRegister* pair, std::int32_t offset) {
  const std::uint32_t bytes = access.transfer.bytes;
  for_each_lane(access.lanes, [&](int lane) {
    LaneTransfer transfer(access.wave, lane, access.transfer.intent);
    // The aperture is chosen before the offset is added.
    const std::uint32_t high = pair[1][lane];
    if (high == kSharedHigh) {
      require_in_lds(access, pair[0][lane] + offset, lane);
      transfer.add_lds(access.wave.lds, pair[0][lane] + offset, bytes);
    } else if (high == kPrivateHigh) {
      transfer.add_private(pair[0][lane] + offset, bytes);
    } else {
      transfer.add_memory((Address{high} << 32 | pair[0][lane]) + offset, bytes);
    }
    transfer.perform(access);
  });
  if (access.machine().access.scratch) record_swizzle(access.machine().access, kScratchSwizzle);
}

bool try_one_aperture(const VectorAccess& access, const VectorRegister* pair, std::int32_t offset) {
  const std::uint32_t high = pair[1][std::countr_zero(access.lanes)];
  if (high != kSharedHigh && high != kPrivateHigh) return try_one_buffer(access, offset, pair);
  if (!same_in_all_lanes(pair[1], high, access.lanes)) return false;
  if (high == kPrivateHigh) return try_scratch(access, {access.wave.scratch_base}, pair, offset);
  const LaneOffsets addresses(access, pair[0], offset);
  return (access.transfer.intent != Intent::kAtomic || addresses.aligned_to(access.transfer.bytes)) &&
         try_lds(access, access.wave.lds, addresses);
}

void locate_flat(const VectorAccess& access, const Instruction& instruction) {
  const VectorRegister* pair = &access.wave.vgpr[instruction.src[kAddress].code];
  if (!try_one_aperture(access, pair, instruction.immediate)) flat_lane_by_lane(access, pair, instruction.immediate);
}

[[gnu::noinline]] void global_lane_by_lane(const VectorAccess& access, Address origin, const Operand& address) {
  const VectorRegister* first = &access.wave.vgpr[address.code];
  for_each_lane(access.lanes, [&](int lane) {
    const Address high = address.dwords == 2 ? first[1][lane] : 0;
    LaneTransfer transfer(access.wave, lane, access.transfer.intent);
    transfer.add_memory(origin + (high << 32 | first[0][lane]), access.transfer.bytes);
    transfer.perform(access);
  });
}

void locate_global(const VectorAccess& access, const Instruction& instruction) {
  const Operand& address = instruction.src[kAddress];
  const VectorRegister* first = &access.wave.vgpr[address.code];
  Address origin = instruction.immediate;
  if (instruction.src[kBase].present()) {
    origin += read_scalar64(access.wave, instruction.src[kBase]);
    if (try_one_buffer(access, origin, LaneOffsets(access, *first, 0))) return;
  } else if (try_one_buffer(access, origin, first)) {
    return;
  }
  global_lane_by_lane(access, origin, address);
}

[[gnu::noinline]] void scratch_lane_by_lane(const VectorAccess& access, const VectorRegister* lane_offsets,
                                            std::uint32_t offset) {
  for_each_lane(access.lanes, [&](int lane) {
    LaneTransfer transfer(access.wave, lane, access.transfer.intent);
    transfer.add_private(offset + (lane_offsets != nullptr ? (*lane_offsets)[lane] : 0), access.transfer.bytes);
    transfer.perform(access);
  });
  record_swizzle(access.machine().access, kScratchSwizzle);
}

void locate_scratch(const VectorAccess& access, const Instruction& instruction) {
  const Operand& address = instruction.src[kAddress];
  const VectorRegister* lane_offsets = address.present() ? &access.wave.vgpr[address.code] : nullptr;
  const std::uint32_t offset = read_scalar(access.wave, instruction.src[kBase]) + instruction.immediate;
  if (!try_scratch(access, {access.wave.scratch_base}, lane_offsets, offset)) {
    scratch_lane_by_lane(access, lane_offsets, offset);
  }
}

}  // namespace

constinit const Accessor kFlatAccessor = accessor_of<access_vector_memory<locate_flat>>();
constinit const Accessor kGlobalAccessor = accessor_of<access_vector_memory<locate_global>>();
constinit const Accessor kScratchAccessor = accessor_of<access_vector_memory<locate_scratch>>();

}  // namespace gcnsim::isa
