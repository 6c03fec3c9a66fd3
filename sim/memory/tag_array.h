#pragma once

#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "isa/host/compare.h"
#include "sim/device/line.h"

namespace gcnsim::sim {

// So that a set takes no more of the host's cache lines than it must.
template <typename T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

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
    for (int way = 0;; way += kAgesPerVector) {
      const unsigned equal = isa::equal_bytes(ages + way, static_cast<Age>(ways_ - 1));
      if (equal != 0) return way + std::countr_zero(equal);
    }
  }
  Lookup use(std::uint32_t set, int way, Line line, bool hit) {
    make_youngest(set, way);
    const Slot slot = slot_of(set, way);
    return {slot, hit, std::exchange(tags_[slot], line)};
  }
  Slot slot_of(std::uint32_t set, int way) const { return set * tag_stride_ + way; }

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

  std::uint64_t ways_holding(std::uint32_t set, Line line) const {
    const Line* tags = &tags_[set * tag_stride_];
    // The usual sizes, without a loop.
    if (ways_ == kTagsPerVector) return isa::equal_dwords(tags, line);
    if (ways_ == kAgesPerVector) return ways_holding(tags, kAgesPerVector, line);
    return ways_holding(tags, ways_, line);
  }

  static std::uint64_t ways_holding(const Line* tags, int ways, Line line) {
    std::uint64_t found = 0;
    for (int way = 0; way < ways; way += kTagsPerVector)
      found |= std::uint64_t{isa::equal_dwords(tags + way, line)} << way;
    return found;
  }

  void make_youngest(std::uint32_t set, int used) {
    Age* ages = &ages_[set * age_stride_];
    using Ages [[gnu::vector_size(kAgesPerVector), gnu::aligned(1), gnu::may_alias]] = std::int8_t;
    const auto old_age = static_cast<std::int8_t>(ages[used]);
    for (int way = 0; way < ways_; way += kAgesPerVector) {
      Ages& some = *reinterpret_cast<Ages*>(ages + way);
      some = (some - (some < old_age)) & ~(some == old_age);  // a comparison gives -1 where it holds
    }
  }

  void drop(std::uint32_t set, int dropped);

  int ways_;
  std::uint32_t tag_stride_;  // sets are padded to whole vectors
  std::uint32_t age_stride_;
  AlignedVector<Line> tags_;
  AlignedVector<Age> ages_;
};

}  // namespace gcnsim::sim
