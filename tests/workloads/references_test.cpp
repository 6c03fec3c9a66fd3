// Each workload against a plain host implementation of what its comment promises.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <filesystem>
#include <set>

#include "tests/workloads/workload_check.h"

namespace gcnsim::test {
namespace {

using frontend::BoundLaunch;
using Exact = long double;
using Word = std::uint32_t;

void check_gemm(std::string_view name, std::string_view global) {
  constexpr int kRows = 128, kColumns = 256, kInner = 32;
  check_workload(name, global, {{"n", "32"}}, [](const BoundLaunch& launch) {
    const auto a = launch.read<float>("a", kRows * kInner);
    const auto b = launch.read<float>("b", kInner * kColumns);
    std::vector<Sum> c(kRows * kColumns);
    for (int i = 0; i < kRows * kColumns; ++i) {
      for (int k = 0; k < kInner; ++k) c[i].add(Exact{a[i / kColumns * kInner + k]} * b[k * kColumns + i % kColumns]);
    }
    expect_sums<float>(launch, "c", c, kInner + 1);
  });
}

TEST(Workloads, gemm) { check_gemm("gemm", "64,32"); }
TEST(Workloads, gemm_8x8) { check_gemm("gemm_8x8", "32,16"); }

TEST(Workloads, fir) {
  constexpr int kOutputs = 512 * 16, kTaps = 48;
  check_workload("fir", "512", {{"tap_count", "48"}}, [](const BoundLaunch& launch) {
    const auto signal = launch.read<float>("signal", kOutputs + kTaps);
    const auto taps = launch.read<float>("taps", kTaps);
    std::vector<Sum> filtered(kOutputs);
    for (int i = 0; i < kOutputs; ++i) {
      for (int t = 0; t < kTaps; ++t) filtered[i].add(Exact{taps[t]} * signal[i + t]);
    }
    expect_sums<float>(launch, "filtered", filtered, kTaps + 1);
  });
}

TEST(Workloads, transpose) {
  constexpr int kRows = 64, kColumns = 96;
  check_workload("transpose", "96,16", {}, [](const BoundLaunch& launch) {
    const auto matrix = launch.read<Word>("matrix", kRows * kColumns);
    std::vector<Word> transposed(matrix.size());
    for (int i = 0; i < kRows * kColumns; ++i) transposed[i % kColumns * kRows + i / kColumns] = matrix[i];
    expect_words(launch, "transposed", transposed);
  });
}

TEST(Workloads, matvec) {
  constexpr int kRows = 24, kColumns = 600;  // the last stride is partial
  check_workload("matvec", "64,24", {{"columns", "600"}}, [](const BoundLaunch& launch) {
    const auto matrix = launch.read<float>("matrix", kRows * kColumns);
    const auto x = launch.read<float>("x", kColumns);
    std::vector<Sum> y(kRows);
    for (int i = 0; i < kRows * kColumns; ++i) y[i / kColumns].add(Exact{matrix[i]} * x[i % kColumns]);
    // A product, three strides, and trees over 4 components and 64 lanes.
    expect_sums<float>(launch, "y", y, 1 + 3 + 2 + 6);
  });
}

TEST(Workloads, nbody) {
  constexpr int kBodies = 384, kSources = 256;
  check_workload("nbody", "384", {{"sources", "256"}, {"softening", "0.015625"}}, [](const BoundLaunch& launch) {
    const auto bodies = launch.read<std::array<float, 4>>("bodies", kBodies);
    std::vector<Sum> accelerations(kBodies * 4);
    for (int i = 0; i < kBodies; ++i) {
      for (int j = 0; j < kSources; ++j) {
        std::array<double, 3> r{};
        for (int axis = 0; axis < 3; ++axis) r[axis] = double{bodies[j][axis]} - bodies[i][axis];
        const double squared = 0.015625 + r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
        const double scale = bodies[j][3] / (squared * std::sqrt(squared));
        for (int axis = 0; axis < 3; ++axis) accelerations[i * 4 + axis].add(r[axis] * scale);
      }
    }
    // The squared distance is within 6 roundings and v_rsq_f32 within 2, so the inverse cubed is within
    // 3 * (6 / 2 + 2) + 3. The difference and its product add 2.
    expect_sums<float>(launch, "accelerations", accelerations, 18 + 2 + kSources);
  });
}

TEST(Workloads, cipher) {
  constexpr int kBlocks = 512, kRounds = 10;
  check_workload("cipher", "512", {}, [](const BoundLaunch& launch) {
    const auto table = launch.read<Word>("table", 256);
    const auto keys = launch.read<Word>("round_keys", 4 * (kRounds + 1));
    std::vector<Word> text = launch.read<Word>("plain", 4 * kBlocks);
    for (int i = 0; i < 4 * kBlocks; ++i) text[i] ^= keys[i % 4];
    for (int round = 1; round <= kRounds; ++round) {
      const std::vector<Word> before = text;
      for (int i = 0; i < 4 * kBlocks; ++i) {
        text[i] = keys[4 * round + i % 4];
        for (int byte = 0; byte < 4; ++byte) {
          text[i] ^= std::rotl(table[before[i / 4 * 4 + (i + byte) % 4] >> 8 * byte & 255], 8 * byte);
        }
      }
    }
    expect_words(launch, "encrypted", text);
  });
}

TEST(Workloads, stencil) {
  static constexpr std::array kSize{128, 8, 5};
  constexpr int kCells = kSize[0] * kSize[1] * kSize[2];
  check_workload("stencil", "128,8", {{"planes", "5"}, {"rate", "0.125"}}, [](const BoundLaunch& launch) {
    const auto heat = launch.read<float>("heat", kCells);
    std::vector<Sum> next(kCells);
    for (int cell = 0; cell < kCells; ++cell) {
      next[cell].add(heat[cell]);
      for (int axis = 0, stride = 1; axis < 3; stride *= kSize[axis++]) {
        const int position = cell / stride % kSize[axis];
        next[cell].add(0.125 * heat[position > 0 ? cell - stride : cell]);
        next[cell].add(0.125 * heat[position + 1 < kSize[axis] ? cell + stride : cell]);
        next[cell].add(-0.25 * heat[cell]);
      }
    }
    expect_sums<float>(launch, "next", next, 8);
  });
}

TEST(Workloads, reduction) {
  constexpr int kValues = 5000, kGroups = 3;
  check_workload("reduction", "768", {{"n", "5000"}}, [](const BoundLaunch& launch) {
    const auto values = launch.read<float>("values", kValues);
    std::vector<Sum> sums(kGroups);
    for (int i = 0; i < kValues; ++i) sums[i / 256 % kGroups].add(values[i]);
    expect_sums<float>(launch, "sums", sums, 7 + 8);  // strides, and levels of the tree
  });
}

TEST(Workloads, histogram) {
  check_workload("histogram", "768", {{"n", "5000"}}, [](const BoundLaunch& launch) {
    std::vector<Word> bins(256);
    for (const std::uint8_t byte : launch.read<std::uint8_t>("words", 4 * 5000)) ++bins[byte];
    expect_words(launch, "bins", bins);
  });
}

TEST(Workloads, ripple) {
  check_workload("ripple", "256", {{"frequency", "40.0"}, {"decay", "1.5"}}, [](const BoundLaunch& launch) {
    std::vector<Sum> heights;
    for (const float sample : launch.read<float>("radii", 256 * 16)) {
      const float phase = 40 * std::abs(sample), base = 1 + std::abs(sample);
      heights.emplace_back().add(std::sin(double{phase}) * std::pow(double{base}, -1.5));
    }
    // OpenCL allows sin 4 ulp and pow 16, and an ulp is at most two roundings.
    expect_sums<float>(launch, "heights", heights, 2 * (4 + 16) + 1);
  });
}

TEST(Workloads, mandelbrot) {
  constexpr int kSide = 48;
  constexpr Word kLimit = 60;
  check_workload("mandelbrot", "48,48", {{"step", "0.052"}, {"limit", "60"}}, [](const BoundLaunch& launch) {
    std::vector<Word> times;
    for (int row = 0; row < kSide; ++row) {
      for (int column = 0; column < kSide; ++column) {
        const float real = static_cast<float>(column) * 0.052F - 2,
                    imaginary = static_cast<float>(row) * 0.052F - 1.25F;
        Word& time = times.emplace_back();
        for (float x = 0, y = 0; time < kLimit && x * x + y * y <= 4; ++time) {
          const float next_x = x * x - y * y + real;
          y = 2 * x * y + imaginary;
          x = next_x;
        }
      }
    }
    expect_words(launch, "times", times);
  });
}

TEST(Workloads, spmv) {
  constexpr int kRows = 512, kEntries = 9, kBand = 1024;
  check_workload("spmv", "512", {{"row_entries", "9"}}, [](const BoundLaunch& launch) {
    const auto values = launch.read<double>("values", kRows * kEntries);
    const auto offsets = launch.read<Word>("offsets", kRows * kEntries);
    const auto x = launch.read<double>("x", kRows + kBand);
    std::vector<Sum> y(kRows);
    for (int i = 0; i < kRows * kEntries; ++i) y[i % kRows].add(Exact{values[i]} * x[i % kRows + offsets[i] % kBand]);
    expect_sums<double>(launch, "y", y, kEntries + 1);
  });
}

TEST(WorkloadFolder, EveryLaunchFileHasAReference) {
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  std::set<std::string> references;
  for (int i = 0; i < tests.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *tests.GetTestSuite(i);
    if (suite.name() != std::string_view("Workloads")) continue;
    for (int j = 0; j < suite.total_test_count(); ++j) references.insert(suite.GetTestInfo(j)->name());
  }
  std::set<std::string> launch_files;
  for (const auto& entry : std::filesystem::directory_iterator(GCNSIM_WORKLOADS)) {
    if (entry.path().extension() == ".toml") launch_files.insert(entry.path().stem());
  }
  EXPECT_EQ(launch_files, references);
}

}  // namespace
}  // namespace gcnsim::test
