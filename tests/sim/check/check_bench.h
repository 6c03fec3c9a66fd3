#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "isa/error.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {

// A few lines of assembly under --check, in one group with 1 KiB of LDS and 64 bytes of scratch. On top of what a
// KernelBench gives, v1 is four times the local id, v2 is 7, M0 lifts the limit on LDS, s[8:11] is a resource for the
// first 1 KiB of `data`, and s12 is the wave's number.
struct Checked {
  std::string source;
  std::string_view device = "mi50";
  std::uint32_t waves = 1;

  sim::CheckReport report() const;
  void expect_clean() const;
  // Expects this finding and no other.
  void expect(sim::Defect defect, std::initializer_list<std::string> fragments) const;
};

}  // namespace gcnsim::test
