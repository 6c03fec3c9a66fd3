#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using Usage = ProgramTest;
using BadInput = ProgramTest;

TEST_F(Usage, EveryCommandHasHelpWithExamples) {
  const std::string overview = prose("--help");
  for (const std::string command : {"sweep", "run", "occupancy", "disasm", "devices"}) {
    EXPECT_THAT(overview, testing::HasSubstr("  " + command + ' '));
    EXPECT_THAT(prose(command + " --help"), testing::HasSubstr("Examples:   gcnsim " + command));
    EXPECT_EQ(prose("help " + command), prose(command + " -h"));
  }
  EXPECT_THAT(prose("--version"), testing::MatchesRegex(R"(gcnsim [0-9]+\.[0-9]+\.[0-9]+ )"));
}

TEST_F(Usage, MistakesAreNamed) {
  expect_failure(2, "", {"Usage:"});
  expect_failure(2, "swep gemm.cl", {"'swep'", "'sweep'"});
  expect_failure(2, "sweep", {"needs a FILE"});
  expect_failure(2, "sweep gemm.cl fir.cl", {"'fir.cl'"});
  expect_failure(2, "sweep gemm.cl --vgpr=32", {"'--vgpr'", "'--vgprs'"});
  expect_failure(2, "sweep gemm.cl --global", {"--global"});
  expect_failure(2, "sweep gemm.toml --jobs 0", {"--jobs", "'0'"});
  expect_failure(2, "run gemm.toml --vgprs 32,64", {"--vgprs", "sweep"});
  expect_failure(2, "run gemm.toml --device mi05", {"mi05", "mi50"});
  expect_failure(2, "run absent.cl --global 64", {"absent.cl"});
  expect_failure(2, "occupancy", {"FILE", "--vgprs"});
  expect_failure(2, "occupancy --vgprs many", {"--vgprs", "'many'"});
  expect_failure(2, "occupancy --vgprs 24 --kernel gemm", {"--kernel needs a FILE"});
  expect_failure(2, "disasm gemm.cl --plain --json", {"--plain"});
}

TEST_F(Usage, AFullDiskIsAFailure) { expect_failure(1, "devices >/dev/full", {"cannot write"}); }

TEST_F(BadInput, ACompilersCrashIsToldInAFewLines) {
  write("crash.cl", "#pragma clang __debug crash\nkernel void k() {}");
  const Outcome outcome = gcnsim("run crash.cl --global 64");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("crashed, which is a bug in it"));
  EXPECT_LE(std::ranges::count(outcome.err, '\n'), 4) << outcome.err;
}

TEST_F(BadInput, ACompileErrorShowsTheCompilersMessage) {
  write("broken.cl", "kernel void k(global int* out) {\n  out[0] = undeclared;\n}");
  for (const std::string command : {"run", "sweep"}) {
    expect_failure(2, command + " broken.cl --global 64", {"broken.cl:2:12", "undeclared identifier"});
  }
}

TEST_F(BadInput, MissingScalarsAreListedByNameAndType) {
  for (const std::string command : {"run", "sweep"}) {
    expect_failure(2, command + " stencil.cl --global 64,4", {"planes", "uint", "rate", "float"});
  }
  expect_failure(2, "sweep gemm.cl --arg n=8", {"--global"});
}

TEST_F(BadInput, AGroupThatCannotFitIsRefused) {
  expect_failure(2, "sweep reduction.toml --arg partial=local[70000]", {"LDS"});
  expect_failure(2, "run reduction.toml --local 1024 --reserve-vgprs 128", {"VGPRs"});
  expect_failure(2, "occupancy --vgprs 65 --local 1024", {"VGPRs"});
  expect_failure(2, "occupancy --local 2048", {"group"});
}

TEST_F(BadInput, AnAccessOutOfBoundsStopsWithItsAddressAndText) {
  write("stray.cl", "kernel void stray(global int* out) {\n  out[get_global_id(0)] = 1;\n}");
  for (const std::string command : {"run", "sweep"}) {
    expect_failure(3, command + " stray.cl --global 128 --arg out=int[100]:0",
                   {"0x", "global_store_dword", "'out'", "stray.cl:2"});
  }
}

TEST_F(BadInput, AnUnsupportedInstructionStopsWithItsAddressAndText) {
  write("graphics.cl", R"(kernel void k() { __asm__ volatile("exp mrt0 v0, v0, v0, v0"); })");
  expect_failure(3, "run graphics.cl --global 64", {"0x", "exp mrt0"});
}

TEST_F(BadInput, AHangTripsTheWatchdog) {
  write("spin.cl", "kernel void spin(volatile global int* flag) { while (*flag == 0) {} }");
  for (const std::string command : {"run", "sweep"}) {
    expect_failure(3, command + " spin.cl --global 64 --arg flag=int[1]:0 --max-cycles 20000", {"cycles"});
  }
}

}  // namespace
}  // namespace gcnsim::test
