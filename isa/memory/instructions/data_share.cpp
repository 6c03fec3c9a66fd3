#include "isa/memory/instructions/data_share.h"

#include <algorithm>
#include <array>
#include <bit>

#include "isa/memory/transfer/lane_transfer.h"
#include "isa/memory/transfer/loads_and_stores.h"
#include "isa/memory/transfer/whole_wave.h"

namespace gcnsim::isa {
namespace {

// M0 holds the base of the wave's part of GDS in its high half, and the size in its low one.
std::span<std::byte> gds_window(const Wave& wave) {
  const std::span<std::byte> gds = wave.machine->gds;
  const std::span<std::byte> rest = gds.subspan(std::min<std::size_t>(wave.sgpr[kM0] >> 16, gds.size()));
  return rest.first(std::min<std::size_t>(wave.sgpr[kM0] & 0xffff, rest.size()));
}

// The bytes that an instruction can reach.
std::span<std::byte> data_share_window(const Wave& wave, const Instruction& instruction) {
  if (instruction.memory.gds) [[unlikely]]
    return gds_window(wave);
  if (instruction.generation == Generation::kGfx9) return wave.lds;
  return wave.lds.first(std::min<std::size_t>(wave.sgpr[kM0] & 0x1ffff, wave.lds.size()));
}

// Only gfx9 honours an address's low bits, and not for atomics.
std::uint32_t data_share_alignment(const Instruction& instruction, Transfer transfer) {
  const bool exact = instruction.generation == Generation::kGfx9 && transfer.intent != Intent::kAtomic;
  return exact ? 1 : std::bit_ceil<std::uint32_t>(transfer.bytes);
}

[[gnu::noinline]] void lds_lane_by_lane(const VectorAccess& access, std::span<std::byte> window,
                                        const LaneOffsets& addresses, std::int32_t shift = 0) {
  for_each_lane(access.lanes, [&](int lane) {
    LaneTransfer transfer(access.wave, lane, access.transfer.intent);
    transfer.add_lds(window, addresses.of_lane(lane) + shift, access.transfer.bytes);
    transfer.perform(access);
  });
}

void access_at(const VectorAccess& access, const Instruction& instruction, const VectorRegister& addresses,
               std::uint32_t offset) {
  const std::span<std::byte> window = data_share_window(access.wave, instruction);
  const LaneOffsets offsets(access, addresses, offset, data_share_alignment(instruction, access.transfer));
  if (!try_lds(access, window, offsets)) lds_lane_by_lane(access, window, offsets);
}

void access_data_share(Wave& wave, const Instruction& instruction, Transfer transfer) {
  VectorAccess access(wave, instruction, transfer);
  if (access.lanes == 0) return;
  access.registers.second = wave.vgpr.data() + instruction.src[kSecondData].code;
  access_at(access, instruction, wave.vgpr[instruction.src[kAddress].code], instruction.immediate);
}

// Does a paired load of adjacent elements as one load. Compilers use those for vectors of unknown alignment.
bool try_load_as_one(const VectorAccess& access, std::span<std::byte> window, const LaneOffsets& offsets) {
  const std::uint32_t bytes = 2 * access.transfer.bytes;
  if (!ends_in_lds(access, window, std::uint64_t{offsets.highest} + bytes)) return false;
  if (!access.machine().moves_data) return true;
  const LaneLayout layout = offsets.layout(access, window.data() + offsets.lowest);
  if (layout.shape == Shape::kRows) return false;
  bytes == Load<2>::kBytes ? Load<2>::move(layout, access.registers) : Load<4>::move(layout, access.registers);
  return true;
}

void access_each_of_pair(VectorAccess access, std::span<std::byte> window, const LaneOffsets& offsets,
                         std::int32_t distance, const VectorRegister* second_data) {
  const int element_dwords = access.transfer.bytes / kDwordBytes;
  std::array<VectorRegister, 2> saved;
  if (access.transfer.intent == Intent::kAtomic) {  // the first result may overwrite the second argument
    std::copy_n(second_data, element_dwords, saved.begin());
    second_data = saved.data();
  }
  const auto access_element = [&](std::int32_t shift) {
    const std::int64_t lowest = std::int64_t{offsets.lowest} + shift;
    if (lowest >= 0 && ends_in_lds(access, window, lowest + offsets.extent(access.transfer.bytes))) {
      access.move(offsets.layout(access, window.data() + lowest));
    } else {
      lds_lane_by_lane(access, window, offsets, shift);
    }
  };
  access_element(0);
  if (distance == 0) {  // equal offsets make one access, with the first argument
    if (VectorRegister* dst = access.registers.dst) {
      for (int i = 0; i < element_dwords; ++i) copy_row(&dst[element_dwords + i], &dst[i], access.lanes);
    }
    return;
  }
  access.registers.data = second_data;
  if (access.registers.dst != nullptr) access.registers.dst += element_dwords;
  access_element(distance);
}

template <int kElementsPerStep>
void access_pair(Wave& wave, const Instruction& instruction, Transfer transfer) {
  VectorAccess access(wave, instruction, transfer);
  if (access.lanes == 0) return;
  const std::int32_t step = kElementsPerStep * transfer.bytes;
  const std::int32_t first_offset = (instruction.immediate & 0xff) * step;
  const std::int32_t distance = (instruction.immediate >> 8 & 0xff) * step - first_offset;
  const LaneOffsets offsets(access, wave.vgpr[instruction.src[kAddress].code], first_offset,
                            data_share_alignment(instruction, transfer));

  const std::span<std::byte> window = data_share_window(wave, instruction);
  const bool adjacent_loads = transfer.intent == Intent::kLoad && distance == transfer.bytes;
  if (!adjacent_loads || !try_load_as_one(access, window, offsets)) {
    access_each_of_pair(access, window, offsets, distance, wave.vgpr.data() + instruction.src[kSecondData].code);
  }
  record_lds_lanes(access, offsets);
  access.machine().access.pieces = distance == 0 ? 1 : 2;
  access.machine().access.piece_stride = distance;
}

void access_by_lane_id(Wave& wave, const Instruction& instruction, Transfer transfer) {
  const VectorAccess access(wave, instruction, transfer);
  if (access.lanes != 0) access_at(access, instruction, kRowOffsets, lds_base_in_m0(wave) + instruction.immediate);
}

// The argument lies a signed 15-bit number of dwords from the address. That number is the offset, or, if the
// offset's top bit is set, the address register's top bits.
void access_with_second_source(Wave& wave, const Instruction& instruction, Transfer transfer) {
  VectorAccess update(wave, instruction, transfer);
  if (update.lanes == 0) return;
  const bool packed = (instruction.immediate & 0x8000) != 0;
  VectorRegister targets = wave.vgpr[instruction.src[kAddress].code];
  VectorRegister sources;
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t in_top_bits = packed ? targets[lane] : static_cast<std::uint32_t>(instruction.immediate) << 17;
    if (packed) targets[lane] &= 0x1ffff;
    sources[lane] = targets[lane] + (static_cast<std::int32_t>(in_top_bits) >> 17) * kDwordBytes;
  }

  std::array<VectorRegister, 2> argument;
  VectorAccess load = update;
  load.transfer = transfer.bytes == kDwordBytes ? transfer_of<Load<1>>(HostPath::kPortable)
                                                : transfer_of<Load<2>>(HostPath::kPortable);
  load.registers.dst = argument.data();
  for (std::uint32_t& source : sources) source &= -std::uint32_t{transfer.bytes};
  access_at(load, instruction, sources, 0);
  update.registers.data = argument.data();
  access_at(update, instruction, targets, 0);
}

// Adds `sign` for each active lane to the counter that M0 points at. Every lane gets the old count.
void count_lanes(Wave& wave, const Instruction& instruction, int sign) {
  reset_record(*wave.machine, kDwordBytes);
  const LaneMask lanes = wave.exec();
  if (lanes == 0) return;
  const bool gds = instruction.memory.gds;
  const std::uint32_t address = (gds ? 0 : lds_base_in_m0(wave)) + instruction.immediate;
  LaneTransfer counter(wave, std::countr_zero(lanes), Intent::kAtomic);
  counter.add_lds(gds ? gds_window(wave) : wave.lds, address & -kDwordBytes, kDwordBytes);
  LaneBytes bytes = counter.read();
  const auto old = read_unaligned<std::uint32_t>(bytes.data());
  write_unaligned<std::uint32_t>(bytes.data(), old + sign * std::popcount(lanes));
  counter.write(bytes);
  for_each_lane(lanes, [&](int lane) { wave.vgpr[instruction.dst.code][lane] = old; });
}

}  // namespace

constinit const Accessor kDataShareAccessor = accessor_of<access_data_share>();
constinit const Accessor kPairAccessor = accessor_of<access_pair<1>>();
constinit const Accessor kPairStride64Accessor = accessor_of<access_pair<64>>();
constinit const Accessor kLaneIdAccessor = {access_by_lane_id};
constinit const Accessor kSecondSourceAccessor = {access_with_second_source};

void append_to_counter(Wave& wave, const Instruction& instruction) { count_lanes(wave, instruction, 1); }
void consume_from_counter(Wave& wave, const Instruction& instruction) { count_lanes(wave, instruction, -1); }

}  // namespace gcnsim::isa
