#pragma once

#include <emmintrin.h>

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/device/line.h"

namespace gcnsim::sim {

// The tags of a set-associative cache. Its owner keeps each line's state in an
// array that Slot indexes. All the ways of a set are compared at once, as in hardware.
class TagArray {
 public:
  using Slot = std::uint32_t;
  struct Lookup {
    Slot slot;
    bool hit;
    Line replaced;  // on a miss; kNoLine if the way was empty
  };

  TagArray(int sets, int ways);

  std::size_t slots() const { return tags_.size(); }

  int sets() const { return static_cast<int>(tags_.size() / tag_stride_); }
  int ways() const { return ways_; }

  // Looks the line up in its set. On a miss, it replaces the one that was used longest ago.
  Lookup access(std::uint32_t set, Line line) {
    const std::uint64_t found = ways_holding(set, line);
    return use(set, found != 0 ? std::countr_zero(found) : oldest_way(set), line, found != 0);
  }

  // The steps of that, for a cache that has other rules.
  std::optional<int> way_of(std::uint32_t set, Line line) const {
    const std::uint64_t found = ways_holding(set, line);
    return found != 0 ? std::optional(std::countr_zero(found)) : std::nullopt;
  }
  // An empty way, if the set has one.
  int oldest_way(std::uint32_t set) const {
    const Age* ages = &ages_[set * age_stride_];
    const __m128i oldest = _mm_set1_epi8(static_cast<char>(ways_ - 1));
    for (int way = 0;; way += kAgesPerVector) {
      const auto equal = static_cast<unsigned>(_mm_movemask_epi8(_mm_cmpeq_epi8(load(ages + way), oldest)));
      if (equal != 0) return way + std::countr_zero(equal);
    }
  }
  Lookup use(std::uint32_t set, int way, Line line, bool hit) {
    make_youngest(set, way);
    const Slot slot = set * tag_stride_ + way;
    return {slot, hit, std::exchange(tags_[slot], line)};
  }
  std::span<const Line> lines_in(std::uint32_t set) const { return std::span(tags_).subspan(set * tag_stride_, ways_); }
  std::span<const std::uint8_t> ages_in(std::uint32_t set) const {
    return std::span(ages_).subspan(set * age_stride_, ways_);
  }

  // Prefetches a set into the host's cache, and returns its first slot.
  Slot prefetch(std::uint32_t set) const {
    __builtin_prefetch(&tags_[set * tag_stride_]);
    __builtin_prefetch(&ages_[set * age_stride_]);
    return set * tag_stride_;
  }

  void invalidate(std::uint32_t set, Line line) {
    if (const std::uint64_t found = ways_holding(set, line); found != 0) drop(set, std::countr_zero(found));
  }

  void invalidate(Slot slot) { drop(slot / tag_stride_, static_cast<int>(slot % tag_stride_)); }
  void invalidate_all();

 private:
  // A way's rank in its set; 0 is the most recently used. Empty ways come last.
  using Age = std::uint8_t;

  static constexpr int kTagsPerVector = 4;
  static constexpr int kAgesPerVector = 16;

  static __m128i load(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }

  std::uint64_t ways_holding(std::uint32_t set, Line line) const {
    const Line* tags = &tags_[set * tag_stride_];
    const __m128i wanted = _mm_set1_epi32(static_cast<int>(line));
    std::uint64_t found = 0;
    for (int way = 0; way < ways_; way += kTagsPerVector) {
      const int equal = _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(load(tags + way), wanted)));
      found |= static_cast<std::uint64_t>(equal) << way;
    }
    return found;
  }

  void make_youngest(std::uint32_t set, int used) {
    Age* ages = &ages_[set * age_stride_];
    const __m128i old_age = _mm_set1_epi8(static_cast<char>(ages[used]));
    for (int way = 0; way < ways_; way += kAgesPerVector) {
      const __m128i before = load(ages + way);
      const __m128i aged = _mm_sub_epi8(before, _mm_cmplt_epi8(before, old_age));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(ages + way), _mm_andnot_si128(_mm_cmpeq_epi8(before, old_age), aged));
    }
  }

  void drop(std::uint32_t set, int dropped);

  int ways_;
  std::uint32_t tag_stride_;  // sets are padded to whole vectors
  std::uint32_t age_stride_;
  std::vector<Line> tags_;
  std::vector<Age> ages_;
};

}  // namespace gcnsim::sim
