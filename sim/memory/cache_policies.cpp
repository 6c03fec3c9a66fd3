#include "sim/memory/cache_policies.h"

#include <fmt/format.h>

namespace gcnsim::sim {
namespace {

// Only the data caches have every choice.
std::string_view choice_at(MemoryLevel level, std::string_view l1, std::string_view l2, std::string_view otherwise) {
  return level == MemoryLevel::kL1 ? l1 : level == MemoryLevel::kL2 ? l2 : otherwise;
}

}  // namespace

CachePolicies::CachePolicies(const Device& device, MemoryLevel level, const TagArray& tags)
    : level_(level),
      line_bytes_(device.line_bytes),
      replacement_(choice_at(level, device.l1_replacement, device.l2_replacement, "lru"), device),
      bypass_(choice_at(level, device.l1_bypass, device.l2_bypass, "none"), device),
      prefetcher_(choice_at(level, device.l1_prefetcher, device.l2_prefetcher,
                            level == MemoryLevel::kInstructionCache ? device.icache_prefetcher : kHardwarePrefetcher),
                  device) {
  const CacheShape shape{tags.sets(), tags.ways()};
  if (replacement_) replacement_.ask(nullptr, &CachePolicy::start, shape);
  if (bypass_) bypass_.ask(nullptr, &CachePolicy::start, shape);
  if (prefetcher_) prefetcher_.ask(nullptr, &CachePolicy::start, shape);
  report_to(nullptr);
}

void CachePolicies::report_to(const EventObservers* observers) {
  observers_ = observers != nullptr && observers->any() ? observers : nullptr;
  are_in_use_ = replacement_ || bypass_ || prefetcher_ || observers_ != nullptr;
}

void CachePolicies::report(const Request& request, bool hit, Counters& counters) const {
  if (observers_ == nullptr) return;
  const CacheAccess access{request.line, request.kind, request.time, requester_};
  observers_->tell(&EventObserver::accessed, {level_, access, std::uint64_t{request.line} * line_bytes_, hit},
                   counters);
}

int CachePolicies::choose_victim(const TagArray& tags, std::uint32_t set, const CacheAccess& access,
                                 Counters& counters) const {
  const int oldest = tags.oldest_way(set);
  if (!replacement_ || tags.lines_in(set)[oldest] == kNoLine) return oldest;
  const int way = replacement_.ask(&counters.declared, &ReplacementPolicy::victim, access,
                                   FullSet{static_cast<int>(set), tags.lines_in(set), tags.ages_in(set)});
  if (way < 0 || way >= tags.ways()) replacement_.refuse(fmt::format("chose way {} of a set of {}", way, tags.ways()));
  return way;
}

void CachePolicies::ask_prefetcher(const CacheAccess& load, bool hit, Counters& counters) {
  const std::vector<Line> lines = prefetcher_.ask(&counters.declared, &PrefetchPolicy::lines_after, load, hit);
  if (lines.size() > PrefetchPolicy::kMostLines)
    prefetcher_.refuse(
        fmt::format("asked for {} lines at once; the most is {}", lines.size(), PrefetchPolicy::kMostLines));
  std::ranges::copy_if(lines, std::back_inserter(prefetches_), [](Line line) { return line != kNoLine; });
}

TagArray::Lookup CachePolicies::access(TagArray& tags, std::uint32_t set, const Request& request, Counters& counters) {
  const CacheAccess access{request.line, request.kind, request.time, requester_};
  const std::optional<int> found = tags.way_of(set, request.line);
  report(request, found.has_value(), counters);
  if (request.kind == AccessKind::kLoad) {
    if (prefetcher_) ask_prefetcher(access, found.has_value(), counters);
    if (!found && bypass_ && request.may_bypass && bypass_.ask(&counters.declared, &BypassPolicy::bypasses, access)) {
      ++(level_ == MemoryLevel::kL1 ? counters.l1_bypasses : counters.l2_bypasses);
      return {static_cast<TagArray::Slot>(tags.slots()), false, kNoLine};
    }
  }
  const int way = found ? *found : choose_victim(tags, set, access, counters);
  const TagArray::Lookup lookup = tags.use(set, way, request.line, found.has_value());
  const CacheOutcome outcome{lookup.hit, static_cast<int>(set), way, lookup.hit ? kNoLine : lookup.replaced};
  if (replacement_) replacement_.ask(&counters.declared, &CachePolicy::accessed, access, outcome);
  if (bypass_) bypass_.ask(&counters.declared, &CachePolicy::accessed, access, outcome);
  if (prefetcher_) prefetcher_.ask(&counters.declared, &CachePolicy::accessed, access, outcome);
  return lookup;
}

}  // namespace gcnsim::sim
