#include "isa/memory/access_marks.h"

#include <algorithm>

#include "isa/memory/lane_runs.h"

namespace gcnsim::isa {
namespace {

constexpr std::uint64_t kDword = sizeof(std::uint32_t);
constexpr std::uint64_t kWordBits = 64;
constexpr std::uint64_t kAllBits = ~std::uint64_t{0};

}  // namespace

inline AccessMarks::Page& AccessMarks::Use::page(std::uint64_t number) {
  if (number >= places.size()) [[unlikely]]
    places.resize(number + 1);
  if (places[number] == 0) [[unlikely]] {
    pages.push_back({.number = static_cast<std::uint32_t>(number)});
    places[number] = static_cast<std::uint32_t>(pages.size());
  }
  return pages[places[number] - 1];
}

void AccessMarks::Use::mark(std::uint64_t offset, std::uint64_t bytes) {
  const std::uint64_t last = (offset + bytes - 1) / kDword;
  for (std::uint64_t dword = offset / kDword; dword <= last; dword = (dword | (kWordBits - 1)) + 1) {
    const std::uint64_t count = std::min(last - dword + 1, kWordBits);
    page(dword / kPageDwords).bits[dword % kPageDwords / kWordBits] |= kAllBits >> (kWordBits - count)
                                                                                       << dword % kWordBits;
  }
}

// Lanes mostly come in runs of neighbours, each of which is marked at once.
void AccessMarks::Use::mark_each(std::uint64_t offset, const VectorRegister& distances, std::uint32_t bytes) {
  for_each_run(run_starts(distances, bytes, kAllLanes, HostPath::kPortable), kAllLanes, [&](int first, int last) {
    mark(offset + distances[first], distances[last] - distances[first] + bytes);
  });
}

bool AccessMarks::Use::overlaps(const Use& other) const {
  if (!is_exact || !other.is_exact) return true;
  return std::ranges::any_of(pages, [&](const Page& mine) {
    if (mine.number >= other.places.size() || other.places[mine.number] == 0) return false;
    const Page& theirs = other.pages[other.places[mine.number] - 1];
    std::uint64_t both = 0;
    for (std::size_t word = 0; word < mine.bits.size(); ++word) both |= mine.bits[word] & theirs.bits[word];
    return both != 0;
  });
}

AccessMarks::Use& AccessMarks::add_use(const Buffer& buffer, Intent intent) {
  if (intent != Intent::kLoad && buffer.request().borrowed != nullptr) throw NeedsOneThread{};
  return uses_.emplace_back(Use{&buffer, intent, intent != Intent::kLoad || common_->watched.contains(&buffer)});
}

bool AccessMarks::clashes_with(const AccessMarks& other) const {
  return std::ranges::any_of(uses_, [&](const Use& mine) {
    return std::ranges::any_of(other.uses_, [&](const Use& theirs) {
      const bool commute = mine.intent == theirs.intent && mine.intent != Intent::kStore;
      return mine.buffer == theirs.buffer && !commute && mine.overlaps(theirs);
    });
  });
}

void AccessMarks::absorb(const AccessMarks& other) {
  for (const Use& theirs : other.uses_) {
    Use& mine = use_of(*theirs.buffer, theirs.intent);
    for (const Page& added : theirs.pages) {
      Page& page = mine.page(added.number);
      for (std::size_t word = 0; word < page.bits.size(); ++word) page.bits[word] |= added.bits[word];
    }
  }
}

std::set<const Buffer*> AccessMarks::changed_buffers() const {
  std::set<const Buffer*> buffers;
  for (const Use& use : uses_)
    if (use.intent != Intent::kLoad) buffers.insert(use.buffer);
  return buffers;
}

std::size_t AccessMarks::marked_pages() const {
  std::size_t count = 0;
  for (const Use& use : uses_) count += use.pages.size();
  return count;
}

void AccessMarks::clear() { uses_.clear(); }

}  // namespace gcnsim::isa
