#pragma once

// Reads the factors A and B from registers. A lane holds a run of "items" along the depth, packed from the low bits up.

#include <array>

#include "isa/execution/vector/f16.h"
#include "isa/execution/vector/float8.h"
#include "isa/execution/vector/registers.h"
#include "isa/host/wide_floats.h"

namespace gcnsim::isa::matrix {

// By item, then by lane. The most items are those of a sparse row's B: 16 bytes.
template <typename T>
using Items = std::array<Lanes<T>, 16>;

template <int kBits>
void widen_each(Items<float>& items, const VectorRegister* registers, int count, auto widen) {
  constexpr int kPerRegister = 32 / kBits;
  for (int item = 0; item < count; ++item) {
    const VectorRegister& packed = registers[item / kPerRegister];
    const int shift = item % kPerRegister * kBits;
#pragma GCC ivdep
    for (int lane = 0; lane < kLanes; ++lane) items[item][lane] = widen(packed[lane] >> shift);
  }
}

// Every element but an f64 is exact as a float. `flush` applies to f32 and f16.
inline void read_items(Items<float>& items, const VectorRegister* registers, int count, MatrixElement element,
                       bool flush, HostPath path) {
  using namespace valu;
  constexpr U32 kXf32Bits = 0xffffe000;
  switch (element) {
    case MatrixElement::kF16:
      if (path == HostPath::kPortable || flush)
        return widen_each<16>(items, registers, count, [=](U32 bits) { return widen_f16(bits, flush); });
      for (int item = 0; item < count; item += 2) widen_halves(registers[item / 2], items[item], items[item + 1]);
      return;
    case MatrixElement::kBf16:
      return widen_each<16>(items, registers, count, [](U32 bits) { return from_bits(bits << 16); });
    case MatrixElement::kI8:
      return widen_each<8>(items, registers, count, [](U32 bits) { return float(static_cast<I32>(bits << 24) >> 24); });
    case MatrixElement::kFp8:
      return widen_each<8>(items, registers, count, [](U32 bits) { return widen_float8(bits, kFp8); });
    case MatrixElement::kBf8:
      return widen_each<8>(items, registers, count, [](U32 bits) { return widen_float8(bits, kBf8); });
    case MatrixElement::kXf32:
      return widen_each<32>(items, registers, count,
                            [](U32 bits) { return from_bits(to_bits(quieted(from_bits(bits))) & kXf32Bits); });
    default:
      return widen_each<32>(items, registers, count, [=](U32 bits) { return flushed_if(flush, from_bits(bits)); });
  }
}

// Gives each lane the items of the lane that `origin` names.
void move_items(Items<float>& items, int count, auto origin) {
  for (int item = 0; item < count; ++item) {
    const Lanes<float> before = items[item];
    for (int lane = 0; lane < kLanes; ++lane) items[item][lane] = before[origin(lane)];
  }
}

// The lane of B that blgp puts in the place of `lane`.
inline int permuted_lane(int lane, int blgp) {
  constexpr int kRotation = 3;
  if (blgp == kRotation) return (lane + 16) % kLanes;
  return blgp < kRotation ? lane % 32 + 32 * (blgp - 1) : lane % 16 + 16 * (blgp - 4);
}

}  // namespace gcnsim::isa::matrix
