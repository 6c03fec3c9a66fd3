#pragma once

#include <fmt/format.h>

#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {

// Runs `body` s10 times.
inline std::string counted_loop(std::string_view label, std::string_view body) {
  return fmt::format("s_mov_b32 s20, s10\n{0}:\n{1}\ns_sub_u32 s20, s20, 1\ns_cmp_lg_u32 s20, 0\ns_cbranch_scc1 {0}\n",
                     label, body);
}

// Scalar instructions are the quickest to simulate. A wave alone leaves its unit idle at each branch.
inline std::string busy_loop() { return counted_loop("busy", repeat(12, "s_add_u32 s11, s11, 1")); }

}  // namespace gcnsim::test
