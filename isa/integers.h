#pragma once

#include <cstdint>

// The manuals' short names, in which the rows of the opcode table are written.
namespace gcnsim::isa {

using U16 = std::uint16_t;
using I16 = std::int16_t;
using U32 = std::uint32_t;
using I32 = std::int32_t;
using U64 = std::uint64_t;
using I64 = std::int64_t;

}  // namespace gcnsim::isa
