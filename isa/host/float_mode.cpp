#include "isa/host/float_mode.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#else
#include <fpu_control.h>
#endif

#include <array>

namespace gcnsim::isa {
namespace {

#ifdef __x86_64__

void set_control_word(std::uint32_t word) { _mm_setcsr(word); }

std::uint32_t control_word_for(FloatMode mode) {
  constexpr std::array<unsigned, 4> kRounding{_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
  constexpr std::array<unsigned, 4> kFlushing{_MM_DENORMALS_ZERO_ON | _MM_FLUSH_ZERO_ON, _MM_FLUSH_ZERO_ON,
                                              _MM_DENORMALS_ZERO_ON, 0};
  return _MM_MASK_MASK | kRounding[static_cast<std::size_t>(mode.rounding)] |
         kFlushing[static_cast<std::size_t>(mode.denormals)];
}

#else

void set_control_word(std::uint32_t word) { _FPU_SETCW(fpu_control_t{word}); }

// FPCR numbers the rounding modes as MODE does. Only the portable path runs here, and it asks for no flushing.
std::uint32_t control_word_for(FloatMode mode) {
  constexpr int kRoundingShift = 22;
  return static_cast<std::uint32_t>(mode.rounding) << kRoundingShift;
}

#endif

}  // namespace

std::uint32_t HostFloatMode::control_word() {
#ifdef __x86_64__
  return _mm_getcsr();
#else
  fpu_control_t word = 0;
  _FPU_GETCW(word);
  return word;
#endif
}

HostFloatMode::HostFloatMode() : saved_(control_word()) { switch_to({}); }

HostFloatMode::~HostFloatMode() { set_control_word(saved_); }

void HostFloatMode::switch_to(FloatMode mode) {
  set_control_word(control_word_for(mode));
  current_ = mode;
}

}  // namespace gcnsim::isa
