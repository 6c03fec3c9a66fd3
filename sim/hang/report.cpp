#include "sim/hang/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "isa/count_of.h"
#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

constexpr std::size_t kPlacesShown = 8;

struct Place {
  const WaveStatus* first;
  std::uint64_t waves = 0;
};

// Groups the waves by instruction. Spin loops come first, as they cause the waits at barriers; then by wave count.
std::vector<Place> places_of(std::span<const WaveStatus> statuses) {
  std::vector<Place> places;
  for (const WaveStatus& status : statuses) {
    const auto known =
        std::ranges::find(places, status.instruction(), [](const Place& place) { return place.first->instruction(); });
    ++(known != places.end() ? *known : places.emplace_back(Place{&status})).waves;
  }
  std::ranges::stable_sort(places, std::greater{}, [](const Place& place) {
    return std::pair(place.first->wait && place.first->wait->kind != Wait::Kind::kAtBarrier, place.waves);
  });
  return places;
}

std::string describe_word(std::string_view memory, std::uint64_t offset, std::span<const std::byte> from_there) {
  std::int32_t value = 0;
  if (from_there.size() < sizeof value) return fmt::format("{} at byte {}", memory, offset);
  std::memcpy(&value, from_there.data(), sizeof value);
  return fmt::format("{} at byte {}, which holds {}", memory, offset, value);
}

std::string describe_polled(const Job& job, const WaveStatus& status, const Wait& wait) {
  if (wait.kind == Wait::Kind::kPollsGds) return describe_word("GDS", wait.address, {});
  if (wait.kind == Wait::Kind::kPollsLds) {
    const std::span<const std::byte> lds = status.wave.context->wave.lds;
    return describe_word("LDS", wait.address, lds.subspan(std::min(wait.address, lds.size())));
  }
  const isa::Buffer& buffer = *job.machine.memory.buffer_at(wait.address);
  const std::uint64_t offset = wait.address - buffer.physical(buffer.address());
  const std::uint64_t bytes = std::min(buffer.size() - offset, sizeof(std::int32_t));
  return describe_word(fmt::format("{} ({})", buffer.name(), isa::count_bytes(buffer.size())), offset,
                       job.machine.memory.bytes(buffer.address() + offset, bytes));
}

std::string describe_activity(const Job& job, const WaveStatus& status) {
  if (!status.wait) {
    const ResidentWave& wave = status.wave;
    if (wave.vmcnt + wave.lgkmcnt == 0) return "running";
    return fmt::format("waiting for memory, with vmcnt at {} and lgkmcnt at {}", wave.vmcnt, wave.lgkmcnt);
  }
  switch (status.wait->kind) {
    case Wait::Kind::kAtBarrier:
      return fmt::format("waiting at a barrier that {} of the group's {} waves {} reached", status.arrived,
                         status.expected, status.arrived == 1 ? "has" : "have");
    case Wait::Kind::kAtGridBarrier: {
      const isa::GlobalWaveSync::Resource& barrier =
          job.machine.global_sync.resources[status.wave.context->wave.global_ticket.resource];
      return fmt::format("waiting at a grid barrier that has had {} of its {} arrivals", barrier.held,
                         std::uint64_t{barrier.held} + barrier.counter + 1);
    }
    case Wait::Kind::kLoops:
      return "in a loop that has no way out";
    default:
      return "polling " + describe_polled(job, status, *status.wait);
  }
}

std::string describe_place(const Job& job, const Place& place) {
  const WaveStatus& first = *place.first;
  const bool polls = first.wait && first.wait->lanes != 0;
  const int lane = std::countr_zero(polls ? first.wait->lanes : first.wave.context->wave.exec()) % isa::kLanes;
  return fmt::format("\n  {} {}\n    {} {}", count_of(place.waves, "wave"), describe_activity(job, first),
                     place.waves == 1 ? "in" : "first in",
                     job.setup.describe(*first.wave.context, *first.instruction(), lane));
}

// Explains a lock taken within one wave: the winning lane leaves the loop, and is masked off until the others do.
std::string explain_lock_step(const Job& job, std::span<const WaveStatus> statuses) {
  for (const WaveStatus& status : statuses) {
    if (!status.wait) continue;
    const isa::Cost cost = status.wait->instruction->cost;
    const int lanes = job.setup.lanes_in(*status.wave.context);
    const bool is_atomic = cost == isa::Cost::kVectorAtomic || cost == isa::Cost::kLdsAtomic;
    if (!is_atomic || std::popcount(status.wait->lanes) != lanes - 1) continue;
    return fmt::format(
        "\nLane {} of group ({}), wave {} has left the loop, but cannot go on until the wave's other lanes do."
        "\nIf it holds a lock, release that inside the loop, or let only one lane of each wave take it.",
        std::countr_one(status.wait->lanes), fmt::join(status.wave.context->group, ", "),
        status.wave.context->index_in_group);
  }
  return "";
}

// Advice on the registers and LDS with which all groups would be resident together. Empty if no amount would do.
std::string describe_demand_for_all(const Job& job) {
  const std::uint64_t wanted = divide_up<std::uint64_t>(job.setup.group_count(), job.device.cus);
  const Demand now = job.launch.demand();
  std::optional<Demand> demand = now;
  for (std::uint64_t fit = 0, more = 0; (more = occupancy(job.device, *demand).groups_per_cu) < wanted; fit = more) {
    demand = demand_for_next_group(job.device, *demand);
    if (!demand || more == fit) return "";
  }
  std::vector<std::string> cuts;
  if (demand->vgprs < now.vgprs) cuts.push_back(fmt::format("{} VGPRs", demand->vgprs));
  if (demand->sgprs < now.sgprs) cuts.push_back(fmt::format("{} SGPRs", demand->sgprs));
  if (demand->lds_bytes < now.lds_bytes) cuts.push_back(fmt::format("{} bytes of LDS", demand->lds_bytes));
  return cuts.empty() ? "" : fmt::format(", or use at most {}", fmt::join(cuts, " and "));
}

std::string explain_occupancy(const Job& job, const Residents& residents) {
  const std::uint64_t resident = residents.groups.size();
  const std::uint64_t unstarted = residents.unstarted_groups;
  if (unstarted == 0 || residents.may_grow) return "";
  std::string text = fmt::format("\nOnly {} of the {} groups {} resident, and {} more cannot start until one ends.",
                                 resident, job.setup.group_count(), resident == 1 ? "is" : "are", unstarted);
  const Occupancy full = occupancy(job.device, job.launch.demand());
  const int cap = job.device.dispatch_wave_cap;
  const bool is_capped = job.options.mode != Mode::kFunctional && cap != 0 && cap < full.waves_per_cu;
  if (!job.options.cus.empty()) {
    return text + fmt::format("\nIts CU mask has {}. If groups wait for each other, launch at most {}.",
                              count_of(job.options.cus.size(), "CU"), count_of(resident, "group"));
  }
  if (is_capped) {
    text += fmt::format("\nOccupancy is limited by dispatch.wave_cap ({} a CU).", count_of(cap, "wave"));
  } else {
    text += fmt::format("\nOccupancy is {} a CU on {}, limited by {}.", count_of(full.groups_per_cu, "group"),
                        count_of(job.device.cus, "CU"), describe_limit(full.limiter, job.setup.footprint()));
  }
  return text + fmt::format("\nIf groups wait for each other, launch at most {}{}.", count_of(resident, "group"),
                            is_capped ? "" : describe_demand_for_all(job));
}

}  // namespace

Fault hang_fault(const Job& job, std::string_view verdict, const Residents& residents,
                 std::span<const WaveStatus> statuses) {
  const std::vector<Place> places = places_of(statuses);
  const isa::Instruction* first = places.empty() ? nullptr : places.front().first->instruction();
  std::string message = job.setup.heading(first).append(verdict);
  std::uint64_t unshown = statuses.size();
  for (const Place& place : std::span(places).first(std::min(places.size(), kPlacesShown))) {
    message += describe_place(job, place);
    unshown -= place.waves;
  }
  if (unshown != 0) {
    message += fmt::format("\n  and {} at {}", count_of(unshown, "wave"),
                           count_of(places.size() - kPlacesShown, "other place"));
  }
  message += explain_lock_step(job, statuses);
  if (!job.setup.has_all_groups()) {
    message += "\nThese are only the waves of a sample of the groups.";
  } else if (std::ranges::any_of(statuses, [](const auto& one) { return one.wait && one.wait->is_on_others(); })) {
    message += explain_occupancy(job, residents);
  }
  return {Fault::Cause::kHang, message, std::nullopt, first == nullptr ? std::nullopt : std::optional(first->offset)};
}

}  // namespace gcnsim::sim
