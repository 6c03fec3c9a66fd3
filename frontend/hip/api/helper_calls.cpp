// Functions that HIP exports for its headers and tools. They need no device, and return no error code.

#include <bit>
#include <cstdint>

#include "frontend/hip/api/entry.h"
#include "isa/host/numbers.h"

namespace gcnsim::frontend::hip {

extern "C" {

// Host code converts halves with these where its compiler has no instruction for it.
float __gnu_h2f_ieee(std::uint16_t half) { return static_cast<float>(std::bit_cast<gcnsim::isa::Float16>(half)); }
std::uint16_t __gnu_f2h_ieee(float value) {
  return std::bit_cast<std::uint16_t>(static_cast<gcnsim::isa::Float16>(value));
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

// Profilers and debuggers ask these. There is no call to name, since nothing is traced.
const char* hipApiName(std::uint32_t /*id*/) { return "unknown"; }
const char* hipGetCmdName(unsigned /*id*/) { return "unknown"; }
const char* amd_dbgapi_get_build_name() { return "gcnsim"; }
const char* amd_dbgapi_get_git_hash() { return ""; }
std::size_t amd_dbgapi_get_build_id() { return 0; }
}

}  // namespace gcnsim::frontend::hip
