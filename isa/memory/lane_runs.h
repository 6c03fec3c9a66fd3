#pragma once

#include <bit>

#include "isa/host/compare.h"

namespace gcnsim::isa {

// The lanes at which a run starts. Within a run, all are active, and each has the address of the one before or the
// next `bytes` after it. So a run covers one range of memory.
template <typename Address>
LaneMask run_starts(const Lanes<Address>& addresses, Address bytes, LaneMask active, HostPath path) {
  const auto breaks_before = [&](int lane) {
    const Address step = addresses[lane] - addresses[lane - 1];
    return (step != 0) & (step != bytes) ? ~0U : 0U;
  };
  // The first lanes' flags lie one place early, so that both loops store whole vectors, which the host can forward.
  constexpr int kEarly = kLanes - 16;
  VectorRegister flags;
#pragma GCC ivdep
  for (int place = 0; place < kEarly; ++place) flags[place] = breaks_before(place + 1);
#pragma GCC ivdep
  for (int place = kEarly; place < kLanes; ++place) flags[place] = breaks_before(place);
  const LaneMask gathered = gather_mask(flags, path);
  const LaneMask early = gathered & ~(kAllLanes << kEarly);
  return (early << 1 | (gathered ^ early) | ~(active << 1)) & active;
}

// Calls `visit(first_lane, last_lane)` for each run, in order.
void for_each_run(LaneMask starts, LaneMask active, auto visit) {
  const LaneMask continued = (active & ~starts) >> 1;
  for (LaneMask ends = active & ~continued; starts != 0; starts &= starts - 1, ends &= ends - 1)
    visit(std::countr_zero(starts), std::countr_zero(ends));
}

}  // namespace gcnsim::isa
