#include "tests/sim/check/check_bench.h"

#include <fmt/core.h>

namespace gcnsim::test {

sim::CheckReport Checked::report() const {
  constexpr std::string_view kPrologue = R"(
    v_readfirstlane_b32 s12, v0
    s_lshr_b32 s12, s12, 6
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 7
    s_mov_b32 m0, -1
    s_add_u32 s0, s0, s7
    s_addc_u32 s1, s1, 0
    s_mov_b64 s[8:9], s[4:5]
    s_mov_b32 s10, 1024
    s_mov_b32 s11, 0x27fac
  )";
  KernelBench bench(device_with(device), fmt::format("{}\n{}", kPrologue, source));
  bench.launch.lds_bytes = 1024;
  bench.launch.scratch_bytes = 64;
  bench.launch.global = bench.launch.local = {waves * isa::kLanes, 1, 1};
  return bench.gpu.check(bench.launch, bench.options);
}

void Checked::expect_clean() const {
  const sim::CheckReport found = report();
  EXPECT_TRUE(found.findings.empty()) << source << '\n' << found.text();
}

void Checked::expect(sim::Defect defect, std::initializer_list<std::string> fragments) const {
  const sim::CheckReport found = report();
  SCOPED_TRACE(fmt::format("{}\n{}", source, found.text()));
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_EQ(found.findings[0].defect, defect);
  for (const std::string& fragment : fragments) EXPECT_THAT(found.findings[0].text, testing::HasSubstr(fragment));
}

}  // namespace gcnsim::test
