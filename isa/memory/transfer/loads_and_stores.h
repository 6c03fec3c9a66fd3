#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "isa/memory/transfer/lane_blocks.h"
#include "isa/memory/transfer/transfer.h"

namespace gcnsim::isa {

// The part of a register that an access of one or two bytes uses.
enum class Part : std::uint8_t { kWhole, kLowHalf, kHighHalf };

template <typename T, Part kPart = Part::kWhole>
struct LoadNarrow {
  static constexpr Intent kIntent = Intent::kLoad;
  static constexpr std::uint8_t kBytes = sizeof(T);
  static constexpr bool kKeepsOtherHalf = kPart != Part::kWhole;

  static void move(const LaneLayout& layout, const Registers& registers) {
    for_each_lane_unrolled(layout.lanes, [layout, &dst = *registers.dst](int lane) {
      const auto value = static_cast<std::uint32_t>(std::int32_t{read_unaligned<T>(layout.at(lane))});
      if constexpr (kPart == Part::kWhole) dst[lane] = value;
      if constexpr (kPart == Part::kLowHalf) dst[lane] = (dst[lane] & 0xffff0000) | (value & 0xffff);
      if constexpr (kPart == Part::kHighHalf) dst[lane] = (dst[lane] & 0xffff) | value << 16;
    });
  }
};

template <typename T, Part kPart = Part::kWhole>
struct StoreNarrow {
  static constexpr Intent kIntent = Intent::kStore;
  static constexpr std::uint8_t kBytes = sizeof(T);

  static void move(const LaneLayout& layout, const Registers& registers) {
    for_each_lane_unrolled(layout.lanes, [layout, &data = *registers.data](int lane) {
      write_unaligned(layout.at(lane), static_cast<T>(data[lane] >> (kPart == Part::kHighHalf ? 16 : 0)));
    });
  }
};

// Four dwords of one lane.
using Quad [[gnu::vector_size(16)]] = std::uint32_t;

// Transposes the 4 x 4 dwords in the blocks' low halves, and those in their high halves.
inline void transpose_quads(LaneBlock (&blocks)[4]) {
  const LaneBlock low01 = __builtin_shufflevector(blocks[0], blocks[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const LaneBlock low23 = __builtin_shufflevector(blocks[2], blocks[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const LaneBlock high01 = __builtin_shufflevector(blocks[0], blocks[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const LaneBlock high23 = __builtin_shufflevector(blocks[2], blocks[3], 2, 10, 3, 11, 6, 14, 7, 15);
  blocks[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
  blocks[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
  blocks[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
  blocks[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

template <int kDwords>
struct Load {
  static constexpr Intent kIntent = Intent::kLoad;
  static constexpr std::uint8_t kBytes = kDwords * kDwordBytes;

  static void move(const LaneLayout& where, const Registers& registers) {
    const LaneLayout layout = where;  // a copy, which no store can alias
    VectorRegister* const dst = registers.dst;
    if (layout.shape == Shape::kRows) {
      for (int i = 0; i < kDwords; ++i) copy_row(&dst[i], layout.start + i * layout.dword_stride, layout.lanes);
    } else if (layout.lanes != kAllLanes || layout.dword_stride != kDwordBytes) {
      for_each_lane(layout.lanes, [&](int lane) { load_lane(layout.at(lane), layout.dword_stride, dst, lane); });
    } else if (layout.shape == Shape::kUniform) {
      for (int i = 0; i < kDwords; ++i) dst[i].fill(read_unaligned<std::uint32_t>(layout.start + i * kDwordBytes));
    } else {
      for (int lane = 0; lane < kLanes; lane += kBlockLanes) gather_block(layout, dst, lane);
    }
  }

 private:
  static void load_lane(const std::byte* from, std::size_t stride, VectorRegister* dst, int lane) {
    for (int i = 0; i < kDwords; ++i) dst[i][lane] = read_unaligned<std::uint32_t>(from + i * stride);
  }

  static void gather_block(const LaneLayout& layout, VectorRegister* dst, int first) {
    if constexpr (kDwords == 1) {
      const auto dword = [&](int i) { return read_unaligned<std::uint32_t>(layout.at(first + i)); };
      block_at(dst, first) = LaneBlock{dword(0), dword(1), dword(2), dword(3), dword(4), dword(5), dword(6), dword(7)};
    } else if constexpr (kDwords == 2) {
      using Pairs [[gnu::vector_size(32)]] = std::uint64_t;
      const auto pair = [&](int i) { return read_unaligned<std::uint64_t>(layout.at(first + i)); };
      const auto left = reinterpret_cast<LaneBlock>(Pairs{pair(0), pair(1), pair(4), pair(5)});
      const auto right = reinterpret_cast<LaneBlock>(Pairs{pair(2), pair(3), pair(6), pair(7)});
      block_at(&dst[0], first) = __builtin_shufflevector(left, right, 0, 2, 8, 10, 4, 6, 12, 14);
      block_at(&dst[1], first) = __builtin_shufflevector(left, right, 1, 3, 9, 11, 5, 7, 13, 15);
    } else if constexpr (kDwords == 4) {
      const auto quad = [&](int i) { return read_unaligned<Quad>(layout.at(first + i)); };
      LaneBlock blocks[4];
      for (int i = 0; i < 4; ++i) blocks[i] = __builtin_shufflevector(quad(i), quad(i + 4), 0, 1, 2, 3, 4, 5, 6, 7);
      transpose_quads(blocks);
      for (int i = 0; i < 4; ++i) block_at(&dst[i], first) = blocks[i];
    } else {
      for (int lane = first; lane < first + kBlockLanes; ++lane) load_lane(layout.at(lane), kDwordBytes, dst, lane);
    }
  }
};

// Where lanes overlap, the highest wins.
template <int kDwords>
struct Store {
  static constexpr Intent kIntent = Intent::kStore;
  static constexpr std::uint8_t kBytes = kDwords * kDwordBytes;

  static void move(const LaneLayout& where, const Registers& registers) {
    const LaneLayout layout = where;
    const VectorRegister* const data = registers.data;
    if (layout.shape == Shape::kRows) {
      for (int i = 0; i < kDwords; ++i) copy_row(layout.start + i * layout.dword_stride, &data[i], layout.lanes);
    } else if (layout.lanes != kAllLanes || layout.dword_stride != kDwordBytes) {
      for_each_lane(layout.lanes, [&](int lane) { store_lane(layout.at(lane), layout.dword_stride, data, lane); });
    } else {
      for (int lane = 0; lane < kLanes; lane += kBlockLanes) scatter_block(layout, data, lane);
    }
  }

 private:
  static void store_lane(std::byte* to, std::size_t stride, const VectorRegister* data, int lane) {
    for (int i = 0; i < kDwords; ++i) write_unaligned(to + i * stride, data[i][lane]);
  }

  static void scatter_block(const LaneLayout& layout, const VectorRegister* data, int first) {
    if constexpr (kDwords == 4) {
      LaneBlock blocks[4];
      for (int i = 0; i < 4; ++i) blocks[i] = block_at(&data[i], first);
      transpose_quads(blocks);
      const auto store = [&](int i, Quad quad) { write_unaligned(layout.at(first + i), quad); };
      for (int i = 0; i < 4; ++i) store(i, __builtin_shufflevector(blocks[i], blocks[i], 0, 1, 2, 3));
      for (int i = 0; i < 4; ++i) store(i + 4, __builtin_shufflevector(blocks[i], blocks[i], 4, 5, 6, 7));
    } else {
      for (int i = 0; i < kBlockLanes; ++i) store_lane(layout.at(first + i), kDwordBytes, data, first + i);
    }
  }
};

}  // namespace gcnsim::isa
