#include <algorithm>
#include <vector>

#include "sim/policies/register_file.h"

namespace gcnsim::sim {
namespace {

// Each bank reads as many registers in a turn as it has ports. Waves start at different banks.
class Banks {
 public:
  explicit Banks(const Device& device)
      : turn_(device.cu_simds), ports_(device.register_file_ports), next_port_(device.register_file_banks) {}

  // Returns by how much the read outlasts the instruction.
  Cycle read(Register source, const Operands& operands) {
    Cycle& next = next_port_[(source + operands.slot) % next_port_.size()];
    const Cycle first_turn = operands.now / turn_;
    next = std::max(next, first_turn * ports_);
    return std::max<Cycle>(0, (next++ / ports_ - first_turn + 1) * turn_ - operands.cycles);
  }

 private:
  int turn_;
  int ports_;
  std::vector<Cycle> next_port_;  // by bank, counted over all turns
};

class Banked final : public RegisterFilePolicy {
 public:
  explicit Banked(const Device& device) : banks_(device) {}

  RegisterTraffic access(const Operands& operands) override {
    RegisterTraffic traffic{.file_reads = static_cast<int>(operands.reads.size()),
                            .file_writes = static_cast<int>(operands.writes.size())};
    for (const Register source : operands.reads)
      traffic.conflict = std::max(traffic.conflict, banks_.read(source, operands));
    return traffic;
  }

 private:
  Banks banks_;
};

// Each wave keeps the registers that the vector ALU used last. Loads return late, and so write to the file.
class Cached final : public RegisterFilePolicy {
 public:
  explicit Cached(const Device& device)
      : banks_(device),
        latency_(device.register_file_latency),
        entries_(device.register_file_cache_entries),
        caches_(device.simd_wave_slots) {}

  void arrived(int slot) override { caches_[slot].clear(); }

  RegisterTraffic access(const Operands& operands) override {
    Cache& cache = caches_[operands.slot];
    RegisterTraffic traffic;
    for (const Register source : operands.reads) {
      const std::optional<Entry> held = take(cache, source);
      ++(held ? traffic.cache_reads : traffic.file_reads);
      if (!held) traffic.conflict = std::max(traffic.conflict, banks_.read(source, operands));
      if (std::ranges::binary_search(operands.last_reads, source)) continue;
      if (!held) ++traffic.cache_writes;
      put(cache, held.value_or(Entry{source, false}), traffic);
    }
    for (const Register result : operands.writes) {
      take(cache, result);
      ++(operands.unit == Unit::kValu ? traffic.cache_writes : traffic.file_writes);
      if (operands.unit == Unit::kValu) put(cache, {result, true}, traffic);
    }
    if (traffic.file_reads != 0) traffic.latency = latency_;
    return traffic;
  }

 private:
  struct Entry {
    Register name;
    bool is_dirty;
  };
  using Cache = std::vector<Entry>;  // the latest used is last

  static std::optional<Entry> take(Cache& cache, Register name) {
    const auto found = std::ranges::find(cache, name, &Entry::name);
    if (found == cache.end()) return std::nullopt;
    const Entry entry = *found;
    cache.erase(found);
    return entry;
  }

  void put(Cache& cache, Entry entry, RegisterTraffic& traffic) const {
    cache.push_back(entry);
    if (cache.size() <= entries_) return;
    if (cache.front().is_dirty) ++traffic.file_writes;
    cache.erase(cache.begin());
  }

  Banks banks_;
  Cycle latency_;
  std::size_t entries_;
  std::vector<Cache> caches_;  // by slot
};

const bool kBankedRegistered =
    register_policy<Banked>("banked", "Operands in the same one of register_file.banks wait for its ports");
const bool kCachedRegistered =
    register_policy<Cached>("cached", "A small LRU cache for each wave, in front of a slower, banked file");

}  // namespace
}  // namespace gcnsim::sim
