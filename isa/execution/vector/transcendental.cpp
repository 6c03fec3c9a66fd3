#include "isa/execution/vector/transcendental.h"

namespace gcnsim::isa::valu {
namespace {

// The first 1,201 fraction bits of 2/pi, as many as the hardware holds.
constexpr std::array<U64, 19> kTwoOverPi{0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                         0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                         0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                         0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                         0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

U64 two_over_pi_word(std::size_t index) { return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0; }

}  // namespace

double two_over_pi_segment(double x, U32 segment) {
  constexpr int kSegmentBits = 53;
  constexpr int kWholeExponent = 1077;  // above this, the leading bits only add whole turns
  constexpr int kHugeExponent = 1968;   // from here the result is scaled up, or it would underflow
  const auto exponent = static_cast<int>(biased_exponent(x));
  const int skipped = static_cast<int>(segment & 31) * kSegmentBits + std::max(exponent - kWholeExponent, 0);
  const int word = skipped / 64;
  const int shift = skipped % 64;
  const U64 window = two_over_pi_word(word) << shift | two_over_pi_word(word + 1) >> 1 >> (63 - shift);
  return scale(static_cast<double>(static_cast<I64>(window >> (64 - kSegmentBits))),
               (exponent >= kHugeExponent ? 128 : 0) - kSegmentBits - skipped);
}

}  // namespace gcnsim::isa::valu
