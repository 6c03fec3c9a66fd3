#pragma once

#include <cstdint>

#include "isa/memory/transfer/transfer.h"

// DS instructions, on the group's LDS or, with the `gds` bit, on the device's GDS.

namespace gcnsim::isa {

extern const Accessor kDataShareAccessor;
// Two accesses for each lane. Their offsets are in elements, or in units of 64 elements.
extern const Accessor kPairAccessor;
extern const Accessor kPairStride64Accessor;
// The lane's number takes the place of an address.
extern const Accessor kLaneIdAccessor;
// An atomic whose argument is also in LDS.
extern const Accessor kSecondSourceAccessor;

void append_to_counter(Wave& wave, const Instruction& instruction);
void consume_from_counter(Wave& wave, const Instruction& instruction);

// These pass values between lanes, and leave LDS alone.
void swizzle_lanes(Wave& wave, const Instruction& instruction);
void permute_forward(Wave& wave, const Instruction& instruction);
void permute_backward(Wave& wave, const Instruction& instruction);

inline std::uint32_t lds_base_in_m0(const Wave& wave) { return wave.sgpr[kM0] & 0xffff; }

}  // namespace gcnsim::isa
