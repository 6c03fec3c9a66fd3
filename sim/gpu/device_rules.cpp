// The parts of sim/device/device.h that need to know the units which a device configures.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "isa/error.h"
#include "isa/rewrite/spill_policy.h"
#include "sim/arithmetic.h"
#include "sim/cu/instruction_buffer.h"
#include "sim/device/device.h"
#include "sim/policies/catalogue.h"
#include "sim/policies/plugin.h"

namespace gcnsim::sim {
namespace {

template <typename Interface>
std::vector<Alternative> alternatives_of() {
  return alternatives_for(Interface::kDecision);
}

template <>
std::vector<Alternative> alternatives_of<isa::SpillPolicy>() {
  std::vector<Alternative> all;
  for (const auto& [name, kind] : isa::spill_policies()) all.push_back({name, kind.meaning});
  return all;
}

void require_power_of_two(std::string_view key, int value) {
  if (!std::has_single_bit(static_cast<unsigned>(value))) {
    throw InputError(fmt::format("{} must be a power of two, and is {}", key, value));
  }
}

// The model keeps a record for each line and each wave. Real chips have under a fiftieth of these.
constexpr std::int64_t kMaxCacheLines = 1 << 23;
constexpr int kMaxWaveSlots = 1 << 17;

struct CacheSize {
  std::string_view size_key;
  std::string_view ways_key;
  int kib;
  int ways;
  int copies;

  std::int64_t total_kib() const { return std::int64_t{kib} * copies; }
};

void validate_caches(const Device& device) {
  const int clusters = divide_up(device.cus, device.icache_cus);
  const auto caches = std::to_array<CacheSize>({
      {"icache.kib", "icache.ways", device.icache_kib, device.icache_ways, clusters},
      {"scalar_cache.kib", "scalar_cache.ways", device.scalar_cache_kib, device.scalar_cache_ways, clusters},
      {"l1.kib", "l1.ways", device.l1_kib, device.l1_ways, device.cus},
      {"l2.slice_kib", "l2.ways", device.l2_slice_kib, device.l2_ways, device.l2_slices},
  });
  std::int64_t lines = 0;
  for (const CacheSize& cache : caches) {
    if (cache.kib * 1024 % (cache.ways * device.line_bytes) != 0) {
      throw InputError(fmt::format("{} = {} is not a whole number of sets, with {} = {} and line_bytes = {}",
                                   cache.size_key, cache.kib, cache.ways_key, cache.ways, device.line_bytes));
    }
    lines += cache.total_kib() * 1024 / device.line_bytes;
  }
  if (const std::int64_t l3_lines = (std::int64_t{device.l3_mib} << 20) / device.line_bytes; l3_lines > kMaxCacheLines)
    throw InputError(fmt::format("l3.mib = {} passes the limit of {} cache lines", device.l3_mib, kMaxCacheLines));
  if (lines > kMaxCacheLines) {
    const CacheSize largest = std::ranges::max(caches, {}, &CacheSize::total_kib);
    throw InputError(fmt::format("with {} caches of {} = {}, the device passes the limit of {} cache lines",
                                 largest.copies, largest.size_key, largest.kib, kMaxCacheLines));
  }
}

void require_at_most(std::string_view key, int value, std::string_view bound, int limit) {
  if (value > limit) throw InputError(fmt::format("{} is {}, which is more than {} ({})", key, value, bound, limit));
}

}  // namespace

std::span<const Choice> choices() {
  static constexpr std::array kChoices{
#define GCNSIM_CHOICE(field, key, Interface, meaning) Choice{&Device::field, key, alternatives_of<Interface>, meaning},
#include "sim/device/choices.def"
#undef GCNSIM_CHOICE
  };
  return kChoices;
}

void validate(const Device& device) {
  if (device.target == nullptr) throw InputError("the device has no target");
  Device copy = device;
  for (const Parameter& parameter : parameters()) parameter.set(copy, parameter.get(device));
  for (const Choice& choice : choices()) {
    if (const std::vector<std::string> names = choice.names(); std::ranges::count(names, device.*choice.field) == 0) {
      throw InputError(
          fmt::format("{} must be one of {}, not '{}'", choice.key, fmt::join(names, ", "), device.*choice.field));
    }
  }

  require_power_of_two("line_bytes", device.line_bytes);
  require_power_of_two("cu.simds", device.cu_simds);
  require_power_of_two("fetch.bytes", device.fetch_bytes);
  require_power_of_two("lds.banks", device.lds_banks);
  require_power_of_two("lds.port_bytes", device.lds_port_bytes);
  require_power_of_two("l2.interleave", device.l2_interleave);
  require_power_of_two("vmem.coalesced_lanes", device.vmem_coalesced_lanes);
  require_power_of_two("vmem.scattered_lanes", device.vmem_scattered_lanes);
  require_power_of_two("l1.row_bytes", device.l1_row_bytes);
  require_power_of_two("l1.dword_banks", device.l1_dword_banks);
  if (device.l1_tag_banks != 0) require_power_of_two("l1.tag_banks", device.l1_tag_banks);
  require_power_of_two("tlb.page_kib", device.tlb_page_kib);

  if (device.l2_slices % device.dies != 0)
    throw InputError(fmt::format("l2.slices = {} cannot be divided among dies = {}", device.l2_slices, device.dies));
  if (device.dram_refresh_ns >= device.dram_refresh_interval_ns) {
    throw InputError(fmt::format("dram.refresh_ns is {}, which leaves nothing of dram.refresh_interval_ns ({})",
                                 device.dram_refresh_ns, device.dram_refresh_interval_ns));
  }
  validate_caches(device);
  require_at_most("cus * cu.simds * simd.wave_slots", device.cus * device.cu_simds * device.simd_wave_slots,
                  "the limit on wave slots", kMaxWaveSlots);

  require_at_most("fetch.bytes", device.fetch_bytes, "line_bytes", device.line_bytes);
  require_at_most("line_bytes", device.line_bytes, "l2.interleave", device.l2_interleave);
  // An instruction that straddles two fetches must fit the buffer with the second.
  require_at_most("fetch.bytes", device.fetch_bytes, "fetch.buffer_bytes less a dword", device.fetch_buffer_bytes - 4);
  require_at_most("fetch.buffer_bytes", device.fetch_buffer_bytes, "the model can track with this fetch.bytes",
                  (InstructionBuffer::kBlocks - 1) * device.fetch_bytes);
}

}  // namespace gcnsim::sim
