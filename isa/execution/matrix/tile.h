#pragma once

// The inner product: a few rows of sums, which stay in the host's vector registers while the depth is walked.

#include <cstring>

#include "isa/execution/vector/flushing.h"
#include "isa/host/wide_floats.h"

namespace gcnsim::isa::matrix {

// Where one tile's values lie. Rows of sums are kLanes apart, and so each in a register of its own.
template <typename T>
struct Tile {
  const T* a;          // the first row's; the other rows' follow it
  const T* b;          // the first column's
  const int* a_steps;  // from `a` to each term's element
  const int* b_steps;
  int terms;
  const void* addends;
  void* sums;  // may be `addends`
};

// How the portable path gets the bits of a fused multiply-add.
struct Fusion {
  bool exact_products = false;  // so that a product and a sum round only once
  Denormals denormals = Denormals::kKeep;
};

// Adds the terms in order, each with one rounding. Every NaN becomes the default one.
template <HostPath kPath, int kRows, int kColumns, typename T>
void multiply_tile(const Tile<T>& tile, Fusion fusion) {
  constexpr int kWidth = std::min<int>(kColumns, (16 << static_cast<int>(kPath)) / sizeof(T));
  constexpr int kParts = kColumns / kWidth;
  using Vector = HostVector<T, kWidth>;
  const auto offset_of = [](int index) { return (index / kParts * kLanes + index % kParts * kWidth) * sizeof(T); };

  Vector sums[kRows * kParts];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the vector attribute
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kParts; ++i)
    std::memcpy(&sums[i], static_cast<const std::byte*>(tile.addends) + offset_of(i), sizeof(Vector));
  const Denormals denormals = flushes_denormals(kPath) ? Denormals::kKeep : fusion.denormals;
  const auto input = [=](T value) { return valu::flushed_if(!valu::keeps_inputs(denormals), value); };
  if (!valu::keeps_inputs(denormals)) {
    for (Vector& part : sums)
      for (int j = 0; j < kWidth; ++j) part[j] = input(part[j]);
  }
  for (int term = 0; term < tile.terms; ++term) {
    const T* column = tile.a + tile.a_steps[term];
    const T* row = tile.b + tile.b_steps[term];
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kParts; ++i) {
      const T a = column[i / kParts];
      Vector b;
      std::memcpy(&b, row + i % kParts * kWidth, sizeof b);
      if constexpr (kPath != HostPath::kPortable) {
        fuse(sums[i], a, b);
      } else if (fusion.exact_products) {
        sums[i] += a * b;
      } else {
        for (int j = 0; j < kWidth; ++j) sums[i][j] = valu::fused<T>(input(a), input(b[j]), sums[i][j], denormals);
      }
    }
  }
  Vector nans;
  for (int j = 0; j < kWidth; ++j) nans[j] = valu::default_nan<T>();
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kParts; ++i) {
    const Vector& same = sums[i];
    const Vector settled = sums[i] == same ? sums[i] : nans;
    std::memcpy(static_cast<std::byte*>(tile.sums) + offset_of(i), &settled, sizeof settled);
  }
}

}  // namespace gcnsim::isa::matrix
