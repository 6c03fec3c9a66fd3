#pragma once

#include "isa/table/opcode.h"

namespace gcnsim::isa {

// Whether an instruction raises vmcnt or lgkmcnt, and fills in the machine's record.
constexpr bool is_memory(Cost cost) { return cost >= Cost::kScalarLoad && cost <= Cost::kLdsCrossbar; }
constexpr bool is_vector_memory(Cost cost) { return cost >= Cost::kVectorLoad && cost <= Cost::kVectorCache; }
constexpr bool is_data_share(Cost cost) { return cost >= Cost::kLdsRead && cost <= Cost::kLdsCrossbar; }

}  // namespace gcnsim::isa
