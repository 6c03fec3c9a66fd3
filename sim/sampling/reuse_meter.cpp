#include "sim/sampling/reuse_meter.h"

#include <bit>
#include <cmath>

#include "sim/sampling/access_meter.h"

namespace gcnsim::sim {
namespace {

// A smooth curve, not a step: lines are not all evicted at one age, and a slope also tells nearby ages apart.
float miss_chance(double age, double capacity) { return static_cast<float>(age / (age + capacity)); }

}  // namespace

ReuseMeter::ReuseMeter(const Job& job)
    : host_lines_(job.device, job.machine.memory), l2_line_(load_of_an_l2_line(job.device)) {
  const Device& device = job.device;
  const Occupancy resident = occupancy(device, job.launch.demand());
  const double simds = 1.0 * device.cu_simds * device.cus;
  const double waves_per_simd = 1.0 * resident.waves_per_cu / device.cu_simds;
  dram_line_ = simds * device.line_bytes * device.clock_mhz / (device.dram_gb_per_s * device.dram_efficiency * 1000);
  host_line_ = simds * device.line_bytes / HostLink::bytes_per_cycle(device);
  atomic_pass_ = l2_line_ * device.l2_slices * device.l2_atomic_cycles;
  l2_latency_ = std::max(0, device.l2_latency - device.l1_latency) / waves_per_simd;
  dram_latency_ = device.dram_latency_ns * device.clock_mhz / 1000 / waves_per_simd;
  host_latency_ = HostLink::read_cycles(device) / waves_per_simd;
  l2_lines_ =
      static_cast<std::uint32_t>(std::int64_t{device.l2_slices} * device.l2_slice_kib * 1024 / device.line_bytes);

  constexpr std::uint32_t kMostUses = 1 << 21;
  uses_.resize(std::min(kMostUses, std::bit_ceil(2 * l2_lines_)));
  const double l1_lines = device.l1_kib * 1024.0 / device.line_bytes;
  for (const bool is_shared : {false, true}) {
    const double on_cu = is_shared ? 1 : resident.groups_per_cu;
    const double on_device = is_shared ? 1 : on_cu * device.cus;
    for (int width = 0; width < kAges; ++width) {
      const double age = std::ldexp(1, width) - 1;
      chances_[is_shared][width] = {miss_chance(age * on_cu, 2 * l1_lines),
                                    miss_chance(age * on_device, 2.0 * l2_lines_),
                                    1 - miss_chance(age * on_device, device.l2_slices)};
    }
  }
}

// Returns the sum over the lines.
inline ReuseMeter::Chances ReuseMeter::use(std::span<const Line> lines) {
  constexpr std::uint32_t kTimes = ~0U >> 1;
  constexpr std::uint32_t kJustUsed = 16;
  const std::span<Use> uses = uses_;
  const auto use_of = [uses](Line line) -> Use& { return uses[(line ^ line >> 13 ^ line >> 21) & (uses.size() - 1)]; };
  Chances sum{};
  std::uint32_t clock = clock_;
  for (const Line line : lines) {
    Use& last = use_of(line);
    const std::uint32_t age = ((clock - last.time) & kTimes) | (last.line == line ? 0 : ~0U);
    const unsigned is_shared = unsigned{age < l2_lines_} & (last.is_shared | unsigned{age > clock - group_start_});
    clock += age >= kJustUsed ? 1 : 0;
    last = {line, clock & kTimes, is_shared};
    const Chances& chances = chances_[is_shared][std::bit_width(age)];
    sum = {sum.l1_miss + chances.l1_miss, sum.l2_miss + chances.l2_miss, sum.same_slice + chances.same_slice};
  }
  clock_ = clock;
  return sum;
}

void ReuseMeter::measure(isa::Cost cost, std::span<const Line> lines, Load& load) {
  const bool is_atomic = cost == isa::Cost::kVectorAtomic;
  Chances sum = use(lines);
  const auto count = static_cast<double>(lines.size());
  const bool writes = is_atomic || cost == isa::Cost::kVectorStore;
  // An access nearly always stays within one buffer.
  if (host_lines_.any() && host_lines_.contains(lines.front())) [[unlikely]] {
    load[Resource::kHostLink] += host_line_ * sum.l2_miss;
    if (!writes) load[Resource::kLatency] += host_latency_ * sum.l2_miss / count;
    sum.l2_miss = 0;
  }
  load[Resource::kDram] += dram_line_ * sum.l2_miss;
  load[Resource::kL2] += l2_line_ * (writes ? count : sum.l1_miss);
  if (is_atomic) load[Resource::kHotAtomics] += atomic_pass_ * sum.same_slice;
  if (writes) {
    load[Resource::kStores] += dram_line_ * sum.l2_miss;
  } else {
    load[Resource::kLatency] += (l2_latency_ * sum.l1_miss + dram_latency_ * sum.l2_miss) / count;
  }
}

}  // namespace gcnsim::sim
