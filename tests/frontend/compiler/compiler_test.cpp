#include <filesystem>

#include "frontend/compiler/module.h"
#include "frontend/compiler/process.h"
#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

std::vector<std::filesystem::path> files_under(const std::string& directory) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory))
    if (entry.is_regular_file()) files.push_back(entry);
  return files;
}

using Compiler = FrontendTest;

TEST_F(Compiler, ShowsItsErrorsAndWarnings) {
  folder.write("k.cl", "kernel void k(global int* x) {\n  x[0] = missing;\n}");
  EXPECT_THAT(refusal([&] { build(spec("k.cl")); }), AllOf(HasSubstr("k.cl:2:10"), HasSubstr("undeclared identifier")));
  EXPECT_THAT(refusal([&] { build(spec("k.cl", {"compiler no-such-clang"})); }), HasSubstr("cannot run no-such-clang"));
  EXPECT_THAT(refusal([&] { build(spec("absent.cl")); }), HasSubstr("absent.cl"));
  folder.write("k.cl", "#warning careful\nkernel void k() {}");
  for (int cached = 0; cached < 2; ++cached) EXPECT_THAT(build(spec("k.cl")).notes, HasNote("careful"));
}

TEST_F(Compiler, SeesDefinesAndEveryChangeOfAHeader) {
  folder.write("k.cl", "\xef\xbb\xbf#include \"a.h\"\r\nkernel void k(global int* x) { x[0] = A + B + C; }\r\n");
  const ParsedLaunch launch =
      spec("k.cl", {"global 1", "include far away", "define B=10", "define B=20", "build-options '-DC=(100 + 200)'"});
  const auto value = [&] { return run(launch).launch->read<int>("x", 1)[0]; };
  folder.write("far away/a.h", "#define A 1");
  EXPECT_EQ(value(), 321);
  folder.write("far away/a.h", "#define A 2");
  EXPECT_EQ(value(), 322);
  folder.write("a.h", "#define A 3");
  EXPECT_EQ(value(), 323);
}

TEST_F(Compiler, CompilesOnceForEachVersion) {
  const auto install = [&](const std::string& version) {
    const std::string script = folder.write(
        "cc",
        "#!/bin/sh\n[ \"$1\" = --version ] && exec echo " + version +
            "\ncase \"$*\" in *' -E '* | *-Xlinker*) ;; *) printf . >> \"$0.log\";; esac\nexec clang-19 \"$@\"\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  };
  folder.write("k.cl", "kernel void k(global int* x) { x[0] = 1; }");
  const ParsedLaunch launch = spec("k.cl", {"compiler ./cc"});
  // The compiler's path is new, so nothing of it is cached yet.
  install("1");
  for (const int vgprs : {32, 64, 32}) build(launch, {vgprs});
  EXPECT_EQ(folder.read("cc.log").size(), 3) << "one front end and two back ends";
  install("2");
  build(launch, {32});
  EXPECT_EQ(folder.read("cc.log").size(), 5);
}

TEST_F(Compiler, TakesSourceFromMemoryAndKeepsPrintfAlive) {
  const Source source{Language::kOpenCl, "program.cl", "kernel void k(int n) {\n  printf(\"n is %d\\n\", n);\n}"};
  const CodeObject object(Module(Clang(""), source, {}, *isa::find_target("gfx803")).compile().contents);
  EXPECT_THAT(object.printf_formats(), ElementsAre(HasSubstr("n is %d")));
  EXPECT_THAT(object.kernel("k").hidden_arguments,
              Contains(::testing::Field(&HiddenArgument::kind, "hidden_printf_buffer")));
  EXPECT_EQ(object.source_line(object.kernel("k").entry_offset).value().file, "program.cl");
  folder.write("k.cl", *source.text);
  EXPECT_EQ(run(spec("k.cl", {"global 1", "arg n=1"})).result.printed_text, "n is 1\n");
}

TEST_F(Compiler, CacheForgetsDamagedEntries) {
  const Cache cache(folder.path());
  const Hash key = Hash().add("key");
  for (const char* damage : {"", "short", "0123456789abcdef0123456789abcdefcontents"}) {
    cache.store(key, "contents");
    EXPECT_EQ(cache.find(key), "contents");
    folder.write(files_under(folder.path()).at(0).string(), damage);
    EXPECT_EQ(cache.find(key), std::nullopt);
  }
}

TEST_F(Compiler, CacheStaysWithinItsSize) {
  folder.write("not ours", std::string(100'000, 'x'));
  const Cache cache(folder.path(), 64'000);
  for (std::uint64_t i = 0; i < 300; ++i) cache.store(Hash().add(i), std::string(968, 'x'));
  EXPECT_EQ(files_under(folder.path()).size(), 64 + 1);
  EXPECT_TRUE(cache.find(Hash().add(299)));

  const Cache unwritable(folder.path("not ours/cache"));
  unwritable.store({}, "dropped");
  EXPECT_EQ(unwritable.find({}), std::nullopt);
}

TEST(Process, PassesWordsAndBytesUntouched) {
  EXPECT_EQ(run_process(Words{"echo", "$HOME; `x` *"}).output, "$HOME; `x` *\n");
  const std::string large(1 << 20, '\0');
  EXPECT_TRUE(run_process(Words{"cat"}, large).output == large);
  EXPECT_FALSE(run_process(Words{"false"}).succeeded);
  EXPECT_TRUE(run_process(Words{"sleep", "60"}, {}, std::chrono::seconds(0)).ran_out_of_time);
}

}  // namespace
}  // namespace gcnsim::frontend
