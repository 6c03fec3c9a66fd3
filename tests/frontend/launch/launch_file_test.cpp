#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

using LaunchFile = FrontendTest;

TEST_F(LaunchFile, HoldsEveryOptionAndYieldsToThem) {
  folder.write("sub/a.toml",
               "\xef\xbb\xbf"
               "format = 1\r\n"
               R"(
    file = "k.cl"
    kernel = "k"
    global = [512, 256]
    local = "16x8"
    dynamic_lds = 64
    args = { n = 12, alpha = 2.0, v = [1, 2], data = "in.npy", out = "float[4]:0" }
    dumps = { out = "out.npy" }
    defines = { TILE = 4 }
    includes = ["headers"]
    build_options = "-cl-mad-enable '-DA=b c'"
    compiler = "clang-15"
    device = "mine.toml"
    vgprs = [32, 64]
    sgprs = 48
    reserve_vgprs = [128]
    mode = "functional"
    max_cycles = 1_000
    warm = true
    [set]
    simd.vgprs = 512
    scheduler = "oldest")");
  const ParsedLaunch launch = spec("sub/a.toml", {"global 64", "arg n=13", "define TILE=8"});
  EXPECT_EQ(launch.compile.file, folder.path("sub/k.cl"));
  EXPECT_EQ(launch.compile.kernel, "k");
  EXPECT_EQ(launch.launch.global, (sim::Dim3{64, 1, 1}));
  EXPECT_EQ(launch.launch.local, (sim::Dim3{16, 8, 1}));
  EXPECT_EQ(launch.launch.dynamic_lds_bytes, 64);
  EXPECT_EQ(launch.launch.args, (std::vector<Assignment>{{"n", "12"},
                                                         {"alpha", "2.0"},
                                                         {"v", "1,2"},
                                                         {"data", folder.path("sub/in.npy")},
                                                         {"out", "float[4]:0"},
                                                         {"n", "13"}}));
  EXPECT_EQ(launch.dumps.at(0).value, folder.path("sub/out.npy"));
  EXPECT_EQ(launch.compile.defines, Words{"TILE=8"});
  EXPECT_EQ(launch.compile.includes.at(0), folder.path("sub/headers"));
  EXPECT_EQ(launch.compile.build_options, (Words{"-cl-mad-enable", "-DA=b c"}));
  EXPECT_EQ(launch.compile.compiler, "clang-15");
  EXPECT_EQ(launch.run.device, folder.path("sub/mine.toml"));
  EXPECT_EQ(launch.run.settings, (Words{"simd.vgprs=512", "scheduler=oldest"}));
  EXPECT_EQ(launch.registers.vgprs, (std::vector{32, 64}));
  EXPECT_EQ(launch.registers.sgprs, std::vector{48});
  EXPECT_EQ(launch.registers.reserve_vgprs, std::vector{128});
  EXPECT_EQ(launch.run.mode, sim::Mode::kFunctional);
  EXPECT_EQ(launch.run.max_cycles, 1000);
  EXPECT_TRUE(launch.run.warm);
}

TEST_F(LaunchFile, MistakesHaveAPlaceAndACause) {
  const auto why = [&](const std::string& text) { return refusal([&] { open_launch(folder.write("a.toml", text)); }); };
  EXPECT_THAT(why("file = 'k.cl'\nglobl = [1]"), HasSubstr("a.toml:2: unknown key 'globl'; did you mean 'global'?"));
  EXPECT_THAT(why("file = 'k.cl'\n\nlocal = [0]"), HasSubstr("a.toml:3: local: '0'"));
  EXPECT_THAT(why("file = 'k.cl'\nglobal = [1, 2, 3, 4]"), HasSubstr("three dimensions"));
  EXPECT_THAT(why("file = 'k.cl'\nmode = 'fast'"), HasSubstr("timed"));
  EXPECT_THAT(why("future = 1\nformat = 2"), HasSubstr("format 1"));
  EXPECT_THAT(why("global = [1]"), HasSubstr("'file'"));
  EXPECT_THAT(why("\nfile = "), HasSubstr("a.toml:2:"));
}

}  // namespace
}  // namespace gcnsim::frontend
