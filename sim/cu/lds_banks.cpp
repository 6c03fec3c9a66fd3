#include "sim/cu/lds_banks.h"

#include <algorithm>
#include <bit>

#include "isa/host/path.h"
#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

// Whether any lane's address is not a multiple of the access's size, which for three dwords counts as four.
bool is_misaligned(const isa::MemoryAccess& access) {
  std::uint32_t bits = 0;
  for (int lane = 0; lane < isa::kLanes; ++lane)
    bits |= (access.lds_lanes >> lane & 1) != 0 ? access.lds_address[lane] : 0;
  return (bits & (std::bit_ceil<std::uint32_t>(access.bytes) - 1)) != 0;
}

}  // namespace

LdsBanks::LdsBanks(const Device& device)
    : banks_(device.lds_banks),
      serialises_misaligned_(device.target->has(isa::Feature::kMatrix)),
      patterns_(1U << kPatternBits),
      last_pass_(std::bit_ceil(static_cast<unsigned>(device.lds_kib) * 1024 / 4)) {
  constexpr auto kLookUp = [](LdsBanks& self, const isa::MemoryAccess& access, bool atomic, BankCycles& result) {
    result = self.look_up(access, atomic);
  };
  on_this_host_ =
      isa::kOnEachPath<kLookUp, LdsBanks&, const isa::MemoryAccess&, bool, BankCycles&>.on(isa::best_host_path());
}

BankCycles LdsBanks::look_up(const isa::MemoryAccess& access, bool atomic) {
  if (access.lds_lanes == 0) return {};
  if (serialises_misaligned_ && access.bytes > 4 && is_misaligned(access)) [[unlikely]] {
    const int aligned = divide_up<int>(access.bytes, 4) * isa::kLanes / banks_;
    const int total = std::max(aligned, std::popcount(access.lds_lanes));
    return {total * access.pieces, (total - aligned) * access.pieces};
  }
  const isa::Lanes<std::uint32_t>& address = access.lds_address;
  const std::uint32_t base = address[std::countr_zero(access.lds_lanes)] & ~3U;
  const std::uint32_t last = address[isa::kLanes - 1 - std::countl_zero(access.lds_lanes)];
  const std::uint32_t hash = (last - base + (address[1] - base) * 31 + access.bytes * 1021U) * 0x9e3779b1;
  Pattern& pattern = patterns_[hash >> (32 - kPatternBits)];

  std::uint32_t difference = 0;
  for (int lane = 0; lane < isa::kLanes; ++lane) difference |= (address[lane] - base) ^ pattern.offsets[lane];
  if (difference != 0 || pattern.lanes != access.lds_lanes || pattern.bytes != access.bytes ||
      pattern.atomic != atomic) {
    for (int lane = 0; lane < isa::kLanes; ++lane) pattern.offsets[lane] = address[lane] - base;
    pattern.lanes = access.lds_lanes;
    pattern.bytes = access.bytes;
    pattern.atomic = atomic;
    pattern.cycles = count(access, atomic);
  }
  return {pattern.cycles.total * access.pieces, pattern.cycles.conflicts * access.pieces};
}

BankCycles LdsBanks::count(const isa::MemoryAccess& access, bool atomic) {
  const std::uint32_t dwords = divide_up<std::uint32_t>(access.bytes, 4);
  const auto dword_mask = static_cast<std::uint32_t>(last_pass_.size() - 1);
  const auto bank_mask = static_cast<std::uint32_t>(banks_ - 1);
  std::uint32_t* const last_pass = last_pass_.data();
  BankCycles result;
  for (int first = 0; first < isa::kLanes; first += banks_) {
    if (++pass_ == 0) {
      std::ranges::fill(last_pass_, 0);
      pass_ = 1;
    }
    const std::uint32_t pass = pass_;
    std::array<std::uint16_t, isa::kLanes> load{};
    const isa::LaneMask together = isa::kAllLanes >> (isa::kLanes - banks_) << first;
    for (std::uint32_t part = 0; part < dwords; ++part) {
      for (isa::LaneMask lanes = access.lds_lanes & together; lanes != 0; lanes &= lanes - 1) {
        const std::uint32_t dword = (access.lds_address[std::countr_zero(lanes)] / 4 + part) & dword_mask;
        load[dword & bank_mask] += static_cast<std::uint16_t>(atomic || last_pass[dword] != pass);
        last_pass[dword] = pass;
      }
    }
    std::uint16_t busiest = 1;
    for (const std::uint16_t count : load) busiest = std::max(busiest, count);
    result.total += busiest;
    result.conflicts += std::max(0, busiest - static_cast<int>(dwords));
  }
  return result;
}

}  // namespace gcnsim::sim
