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
  expect_failure(2, "sweep gemm.cl --grid 4 --block 256", {"--global and a block is --local"});
  expect_failure(2, "run fir.cl --global 64 --arg w=64,h=64", {"holds several values"});
  expect_failure(2, "exec ls -l", {"put -- before"});
  expect_failure(2, "sweep gemm.toml --jobs 0", {"--jobs", "'0'"});
  expect_failure(2, "run gemm.toml --vgprs 32,64", {"--vgprs", "sweep"});
  expect_failure(2, "run gemm.toml --device mi05", {"mi05", "mi50"});
  expect_failure(2, "run absent.cl --global 64", {"absent.cl"});
  expect_failure(2, "occupancy", {"FILE", "--vgprs"});
  expect_failure(2, "occupancy --vgprs many", {"--vgprs", "'many'"});
  expect_failure(2, "occupancy --vgprs 24 --kernel gemm", {"--kernel needs a FILE"});
  expect_failure(2, "disasm gemm.cl --plain --json", {"--plain"});
}

TEST_F(Usage, AMisspeltNameGetsTheNearestRightOne) {
  for (const auto& [option, right] : {std::pair("--mode timd", "timed"),
                                      {"--device fijj", "Fiji"},
                                      {"--device gfx9066", "gfx906"},
                                      {"--set target=gfx9o6", "gfx906"},
                                      {"--set simd.vgpr=4", "simd.vgprs"},
                                      {"--set scheduler=oldset", "oldest"},
                                      {"--kernel gem", "gemm"},
                                      {"--arg nn=8", "n"},
                                      {"--arg a=flaot[8]", "float"},
                                      {"--arg a=float[8]:randm", "random"},
                                      {"--buffer pool=int[8] --arg a=@pol", "pool"},
                                      {"--dump cc=c.npy", "c"}}) {
    expect_failure(2, "run " + kSmallGemm + ' ' + option, {std::string("did you mean '") + right + "'?"});
  }
  expect_failure(2, "lesson latancy", {"did you mean 'latency'?"});
}

TEST_F(Usage, NumbersThatCouldBeMisreadAreRefused) {
  expect_failure(2, "run gemm.toml --global 1,024", {"--global: '1,024'", "thousands"});
  expect_failure(2, "run gemm.toml --offset 0x100", {"--offset: '0x100'", "hexadecimal"});
  expect_failure(2, R"(run gemm.toml --build-options '-DA="it -DB')", {"--build-options", "never closed"});
  for (const std::string number : {"0", "-1", "nan", "inf", "1.5", "99999999999999999999"}) {
    for (const std::string option : {"--global", "--local", "--vgprs", "--max-cycles", "--dimensions"})
      expect_failure(2, "run gemm.toml " + option + '=' + number, {option, number});
  }
  write("card.toml", "base = 'mi50'\n[dispatch]\nwave_cap = 9223372036854775807");
  expect_failure(2, "devices card.toml", {"card.toml:3: dispatch.wave_cap must be between"});
}

TEST_F(BadInput, AMistakeInAFileIsPlacedEvenIfItShowsLater) {
  const std::string start = "file = 'gemm.cl'\nglobal = [16, 16]\nargs.n = 8\n";
  for (const auto& [line, cause] : {std::pair("device = 'mi5'", "unknown device 'mi5'"),
                                    {"set.cus = 0", "cus must be between"},
                                    {"args.m = 1", "kernel 'gemm' has no parameter"},
                                    {"args.a = 'absent.npy'", "argument a=absent.npy: cannot read"},
                                    {"dumps.d = 'd.npy'", "kernel 'gemm' has no buffer"},
                                    {"dumps.c = 'absent/c.npy'", "--dump: cannot write"},
                                    {"kernel = \"a\\u0000\"", "kernel: no value can hold a zero byte"},
                                    {"local = 2024-01-01", "expected a number"},
                                    {"format = '1'", "format takes a whole number"}}) {
    write("a.toml", start + line);
    expect_failure(2, "run a.toml", {std::string("a.toml:4: ") + cause});
  }
  for (const auto& [text, message] :
       {std::pair("\nbase = 'mi5'", "card.toml:2: unknown device"),
        {"base = 5", "card.toml:1: base takes"},
        {"base = 'mi50'\nl1.ways = 3", "card.toml: l1.kib = 16 is not a whole number of sets, with l1.ways = 3"}}) {
    write("card.toml", text);
    expect_failure(2, "devices card.toml", {message});
  }
  write("k.ll", "\nnonsense");
  expect_failure(2, "run k.ll --global 1", {"k.ll:2:"});
}

TEST_F(BadInput, WhatIsNoUsableFileIsRefusedByNameInEveryReader) {
  for (const auto& [command, extension] : {std::pair("run --global 1 ", ".cl"),
                                           {"run --global 1 ", ".ll"},
                                           {"run --global 1 ", ".s"},
                                           {"run --global 1 ", ".hsaco"},
                                           {"run ", ".toml"},
                                           {"devices ", ".toml"},
                                           {"study --dry-run ", ".toml"},
                                           {"lesson ", ".toml"},
                                           {"report ", ".h5"},
                                           {"run gemm.toml --arg a=", ".npy"}}) {
    const std::string make =
        "mkdir -p folder$E && : >empty$E && head -c 999 /bin/sh >binary$E && rm -f pipe$E && mkfifo pipe$E && "
        "ln -sf /dev/zero endless$E && ln -sfn loop$E loop$E";
    ASSERT_EQ(shell(std::string("E=") + extension + " && " + make).status, 0);
    for (const std::string& name : std::vector<std::string>{"missing", "folder", "empty", "binary", "pipe", "endless",
                                                            "loop", std::string(300, 'x')})
      expect_failure(2, command + name + extension, {name + extension});
  }
  expect_failure(2, "run gemm.toml --hdf5 loop.h5", {"loop.h5", "symbolic links"});
  expect_failure(2, "run ''", {"name of a file is empty"});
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

TEST_F(BadInput, HipWithoutItsHeaderGetsAHint) {
  write("bare.hip", "__global__ void k(int* x) { x[threadIdx.x] = 1; }");
  expect_failure(2, "run bare.hip --global 64", {"bare.hip:1", "#include <hip/hip_runtime.h>"});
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
