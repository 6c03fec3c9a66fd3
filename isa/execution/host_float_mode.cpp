#include "isa/execution/host_float_mode.h"

#include <pmmintrin.h>

#include <array>

namespace gcnsim::isa {

HostFloatMode::HostFloatMode() : saved_(_mm_getcsr()) { switch_to({}); }

HostFloatMode::~HostFloatMode() { _mm_setcsr(saved_); }

void HostFloatMode::switch_to(FloatMode mode) {
  constexpr std::array<unsigned, 4> kRounding{_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
  constexpr std::array<unsigned, 4> kFlushing{_MM_DENORMALS_ZERO_ON | _MM_FLUSH_ZERO_ON, _MM_FLUSH_ZERO_ON,
                                              _MM_DENORMALS_ZERO_ON, 0};
  _mm_setcsr(_MM_MASK_MASK | kRounding[static_cast<std::size_t>(mode.rounding)] |
             kFlushing[static_cast<std::size_t>(mode.denormals)]);
  current_ = mode;
}

}  // namespace gcnsim::isa
