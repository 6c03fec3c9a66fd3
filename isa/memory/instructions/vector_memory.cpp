#include "isa/memory/instructions/vector_memory.h"

#include "isa/memory/instructions/data_share.h"
#include "isa/memory/transfer/lane_blocks.h"
#include "isa/memory/transfer/lane_transfer.h"

namespace gcnsim::isa {

void touch_nothing(Wave& wave, const Instruction& /*instruction*/) { reset_record(*wave.machine, 0); }

std::uint32_t lds_address_of_lane(const Wave& wave, const Instruction& instruction, int lane) {
  return (lds_base_in_m0(wave) + instruction.immediate + lane * kDwordBytes) & -kDwordBytes;
}

void copy_result_to_lds(const VectorAccess& access, const Instruction& instruction) {
  Wave& wave = access.wave;
  for_each_lane(access.lanes, [&](int lane) {
    LaneTransfer transfer(wave, lane, Intent::kStore);
    transfer.add_lds(wave.lds, lds_address_of_lane(wave, instruction, lane), kDwordBytes);
    LaneBytes bytes{};
    write_unaligned(bytes.data(), (*access.registers.dst)[lane]);
    transfer.write(bytes);
  });
}

}  // namespace gcnsim::isa
