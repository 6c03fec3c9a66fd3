#include "frontend/support/suggestion.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The fewest insertions, deletions and replacements that turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, std::span<const std::string> names) {
  const std::string wanted = lower_case(typed);
  std::size_t least = std::max<std::size_t>(2, wanted.size() / 2) + 1;
  std::string ending;
  for (const std::string& name : names) {
    if (wanted.size() >= name.size() + least) continue;  // so that a huge word costs nothing
    const std::size_t distance = edit_distance(wanted, lower_case(name));
    if (distance >= least || distance >= std::max(wanted.size(), name.size())) continue;
    least = distance;
    ending = "; did you mean '" + name + "'?";
  }
  return ending;
}

}  // namespace gcnsim::frontend
