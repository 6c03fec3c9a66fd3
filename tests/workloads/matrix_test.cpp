// Kernels for the matrix unit, against plain host implementations.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>

#include "frontend/device/device_file.h"
#include "frontend/options/parsed_launch.h"
#include "isa/host/numbers.h"
#include "tests/workloads/workload_check.h"

namespace gcnsim::test {
namespace {

// Runs a launch under the checker on a card of each target, and shows `check` its buffers.
void check_matrix_workload(std::string_view name, std::string_view global, const frontend::Assignment& size,
                           const std::function<void(const frontend::BoundLaunch&)>& check) {
  frontend::ParsedLaunch spec = frontend::open_launch(fmt::format("{}/cdna/{}.toml", GCNSIM_WORKLOADS, name));
  set_option(spec, "global", global);
  spec.launch.args.push_back(size);
  spec.run = {.mode = sim::Mode::kTimed, .check = true};
  for (const char* card : {"mi100", "mi210", "mi300x"}) {
    SCOPED_TRACE(card);
    sim::Gpu gpu(frontend::load_device(card).device);
    frontend::BoundLaunch launch(gpu, spec, launch_build(spec, *gpu.device().target));
    const sim::CheckReport report = launch.run().check.value();
    EXPECT_TRUE(report.findings.empty()) << report.text();
    check(launch);
  }
}

std::vector<double> halves_of(const frontend::BoundLaunch& launch, std::string_view buffer, int count) {
  const std::vector<isa::Float16> halves = launch.read<isa::Float16>(buffer, count);
  return {halves.begin(), halves.end()};
}

TEST(MatrixWorkloads, Gemm) {
  constexpr int kRows = 128, kColumns = 256, kDepth = 64;
  check_matrix_workload("matrix_gemm", "512,1", {"depth", "64"}, [](const frontend::BoundLaunch& launch) {
    const std::vector<double> a = halves_of(launch, "a", kRows * kDepth);
    const std::vector<double> b = halves_of(launch, "b", kColumns * kDepth);
    std::vector<Sum> c(kRows * kColumns);
    for (int i = 0; i < kRows * kColumns; ++i)
      for (int k = 0; k < kDepth; ++k) c[i].add(a[i / kColumns * kDepth + k] * b[i % kColumns * kDepth + k]);
    expect_sums<float>(launch, "c", c, kDepth);
  });
}

TEST(MatrixWorkloads, Attention) {
  constexpr int kLength = 128, kWidth = 64, kValues = 2 * kLength * kWidth;
  check_matrix_workload("attention", "512,2", {"length", "128"}, [](const frontend::BoundLaunch& launch) {
    const std::vector<double> q = halves_of(launch, "q", kValues);
    const std::vector<double> k = halves_of(launch, "k", kValues);
    const std::vector<double> v = halves_of(launch, "v", kValues);
    const std::vector<float> out = launch.read<float>("out", kValues);
    for (int query = 0; query < 2 * kLength; ++query) {
      std::vector<double> sums(kWidth);
      double total = 0;
      for (int key = query / kLength * kLength; key / kLength == query / kLength; ++key) {
        const double weight =
            std::exp(std::inner_product(&q[query * kWidth], &q[query * kWidth] + kWidth, &k[key * kWidth], 0.0) / 8);
        total += weight;
        for (int d = 0; d < kWidth; ++d) sums[d] += weight * v[key * kWidth + d];
      }
      // The kernel rounds each weight to a half, which has 11 bits, and the values are below 1.
      for (int d = 0; d < kWidth; ++d) ASSERT_NEAR(out[query * kWidth + d], sums[d] / total, 0x1p-10) << query;
    }
  });
}

}  // namespace
}  // namespace gcnsim::test
