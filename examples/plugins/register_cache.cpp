// After Gebhart et al., "Energy-efficient Mechanisms for Managing Thread Context in Throughput Processors", ISCA 2011.
// Results go to a small first-in, first-out cache, and reach the main file only if they are still live when evicted.

#include <algorithm>
#include <vector>

#include "sim/policies/register_file.h"

namespace {

using namespace gcnsim::sim;

const auto kEntries = declare_parameter<int>({"rfc.entries", 6, "VGPRs", 1, 64, "In each wave's register cache"});
const DeclaredCounter kDead =
    declare_counter({"rfc_dead_evictions", "registers", "Evicted after their last read, and so never written back"});

class ResultCache final : public RegisterFilePolicy {
 public:
  explicit ResultCache(const Device& device) : entries_(kEntries.of(device)), caches_(device.simd_wave_slots) {}

  void arrived(int slot) override { caches_[slot].clear(); }

  RegisterTraffic access(const Operands& operands) override {
    std::vector<Entry>& cache = caches_[operands.slot];
    RegisterTraffic traffic;
    for (const Register source : operands.reads) {
      const auto entry = std::ranges::find(cache, source, &Entry::name);
      ++(entry != cache.end() ? traffic.cache_reads : traffic.file_reads);
      if (entry != cache.end() && std::ranges::binary_search(operands.last_reads, source)) entry->is_live = false;
    }
    for (const Register result : operands.writes) {
      std::erase_if(cache, [&](const Entry& entry) { return entry.name == result; });
      // A load from memory returns long after the cache has moved on.
      if (operands.unit == Unit::kVectorMemory) {
        ++traffic.file_writes;
        continue;
      }
      if (std::ssize(cache) == entries_) evict(cache, traffic);
      cache.push_back({result, true});
      ++traffic.cache_writes;
    }
    return traffic;
  }

 private:
  struct Entry {
    Register name;
    bool is_live;
  };

  void evict(std::vector<Entry>& cache, RegisterTraffic& traffic) {
    if (cache.front().is_live) {
      ++traffic.cache_reads;
      ++traffic.file_writes;
    } else {
      add_to(kDead);
    }
    cache.erase(cache.begin());
  }

  int entries_;
  std::vector<std::vector<Entry>> caches_;  // by slot, with the oldest entry first
};

const bool kRegistered = register_policy<ResultCache>("rfc", "A FIFO cache of results for each wave");

}  // namespace
