#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gcnsim::tools {

// Every `count`th point of a study. Shards are numbered from 1, and the first has point 0.
struct Shard {
  int number = 1;
  int count = 1;

  std::string text() const { return std::to_string(number) + '/' + std::to_string(count); }
  static Shard of_point(std::uint64_t point, int count) { return {static_cast<int>(point % count) + 1, count}; }
  bool holds(std::uint64_t point) const { return of_point(point, count).number == number; }
  std::uint64_t size(std::uint64_t points) const { return (points + count - number) / count; }
};

// "3/8". Throws InputError.
Shard parse_shard(std::string_view text);

}  // namespace gcnsim::tools
