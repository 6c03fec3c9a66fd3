#include "sim/memory/tag_array.h"

#include <algorithm>
#include <numeric>

#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

constexpr std::uint8_t kPaddingAge = 127;  // older than any way, so never aged and never chosen

}  // namespace

TagArray::TagArray(int sets, int ways)
    : ways_(ways),
      tag_stride_(round_up(ways, kTagsPerVector)),
      age_stride_(round_up(ways, kAgesPerVector)),
      tags_(std::size_t{tag_stride_} * sets, kNoLine),
      ages_(std::size_t{age_stride_} * sets, kPaddingAge) {
  for (auto set = ages_.begin(); set != ages_.end(); set += age_stride_) std::iota(set, set + ways, Age{0});
}

void TagArray::invalidate_all() { std::ranges::fill(tags_, kNoLine); }

void TagArray::drop(std::uint32_t set, int dropped) {
  tags_[set * tag_stride_ + dropped] = kNoLine;
  Age* ages = &ages_[set * age_stride_];
  const Age old_age = ages[dropped];
  for (int way = 0; way < ways_; ++way) ages[way] -= static_cast<Age>(ages[way] > old_age);
  ages[dropped] = static_cast<Age>(ways_ - 1);
}

}  // namespace gcnsim::sim
