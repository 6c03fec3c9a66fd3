#include <nlohmann/json.hpp>

#include "tests/tools/host/host_test.h"

namespace gcnsim::test {
namespace {

using testing::HasSubstr;

using CompilerProcess = HostTest;

TEST_F(CompilerProcess, AnyNameIsOnlyAName) {
  write("value.h", "#error the wrong header");
  for (const std::string name : {"it's \"$(touch ran)\" `touch ran`; #&*", "-o", "@k"}) {
    SCOPED_TRACE(name);
    write("name", name);
    write("k/.keep", "");  // which @k would name
    write(name + "/far.h", "#define FAR 2");
    write(name + ".cl", "#include <far.h>\nkernel void k(global int* x) { x[0] = FAR + sizeof(TEXT); }");
    write(name + "/" + name + ".hip", "#include \"far.h\"\n__attribute__((global)) void k(int* x) { x[0] = FAR; }");
    write(name + "/" + name + ".s", "s_nop 0");
    const auto run = [&](const std::string& arguments) {
      const Outcome outcome = gcnsim_after("n=$(cat name);", "run --global 64 --set cus=1 " + arguments);
      EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    };
    run(R"sh(-D 'TEXT="$(touch ran)"' --include="$n" --dump x="$n.npy" -- "$n.cl")sh");
    EXPECT_EQ(read(name + ".npy").at(128), 2 + sizeof "$(touch ran)");
    run(R"(--build-options=-nogpuinc -- "$n/$n.hip")");
    run(R"(-- "$n/$n.s")");
  }
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(CompilerProcess, SlurmsScriptTakesNamesAsNames) {
  const std::string name = "-it's \"$(touch ran)\" `touch ran`";
  write("name", name);
  write(name + "/study.toml", "[[launch]]\nfile = '../k.cl'\nglobal = [64]\n[vary]\ncus = [1, 2]\n");
  write("bin/squeue", "#!/bin/sh\n");
  write("bin/sbatch", R"(#!/bin/sh
while [ "${1#--}" != "$1" ]; do shift; done
for task in 1 2; do SLURM_ARRAY_TASK_ID=$task sh "$@" >&2; done
echo 1
)");
  const Outcome outcome = gcnsim_after("n=$(cat name); chmod +x bin/*; PATH=$PWD/bin:$PATH",
                                       R"(study --slurm --json --out="$n/$n.h5" -- "$n/study.toml")");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["failed"], 0);
  EXPECT_EQ(shell("find . -name ran").out, "");
}

TEST_F(CompilerProcess, PastTheTimeLimitItEndsWithItsChildren) {
  write_compiler("trap '' TERM; exec 2>&-; sleep 100 & sleep 100");
  const Outcome outcome = gcnsim_after("GCNSIM_COMPILE_SECONDS=3", kRun + " --compiler ./cc");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("ran past the limit of 3 s on compile time; GCNSIM_COMPILE_SECONDS raises it"));
  EXPECT_EQ(survivors(), "");

  write_compiler("sleep 100 & sleep 3.1");
  EXPECT_EQ(gcnsim_after("GCNSIM_COMPILE_SECONDS=60", kRun + " --compiler ./cc").status, 0);
  EXPECT_EQ(survivors(), "");
  EXPECT_THAT(gcnsim_after("GCNSIM_COMPILE_SECONDS=soon", kRun).err, HasSubstr("'soon' is not a number of seconds"));
}

TEST_F(CompilerProcess, WhatItWritesIsBounded) {
  write_compiler("(echo first; yes chatter | head -c 20000000; echo last) >&2; exit 1");
  Outcome outcome = gcnsim_after("", kRun + " --compiler ./cc");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_LT(outcome.err.size(), 140'000U);
  for (const char* part : {"first", "[...]", "last"}) EXPECT_TRUE(outcome.err.find(part) != std::string::npos) << part;

  write_compiler("truncate -s 2G /dev/stdout; sleep 100");
  outcome = gcnsim_after("", kRun + " --compiler ./cc");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("more than the limit of 1 GiB"));
}

class CompileCache : public HostTest {
 protected:
  CompileCache() { write_compiler("printf . >>compiles"); }

  // Expects the right answer, and says whether it took a compile.
  bool compiles(const std::string& before = "", const std::string& options = "") const {
    write("compiles", "");
    const Outcome outcome = gcnsim_after(before, kRun + " --compiler ./cc --dump x=/dev/stdout " + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out.at(128), 7);
    return !read("compiles").empty();
  }
};

TEST_F(CompileCache, ADamagedEntryIsRebuilt) {
  EXPECT_TRUE(compiles());
  for (const std::string damage : {"truncate -s -1", "truncate -s 0", "sed -i s/gfx906/gfx907/"}) {
    EXPECT_TRUE(compiles(damage + " cache/*/*;")) << damage;
    EXPECT_FALSE(compiles()) << damage;
  }
}

TEST_F(CompileCache, ProcessesShareIt) {
  const Outcome outcome = shell(fmt::format(
      "for i in 1 2 3; do GCNSIM_CACHE_DIR=cache '{}' {} --compiler ./cc --arg x=int[64] --dump x=x.npy >$i.txt || "
      "echo failed & done; wait",
      GCNSIM_PROGRAM, kRun));
  EXPECT_EQ(outcome.out + outcome.err, "");
  EXPECT_EQ(read("x.npy").at(128), 7);
  EXPECT_FALSE(compiles());
  EXPECT_EQ(drafts(), "");
}

TEST_F(CompileCache, OneThatCannotBeWrittenOnlyCostsTime) {
  for (int run = 0; run < 2; ++run) EXPECT_TRUE(compiles("GCNSIM_CACHE_DIR=k.cl/cache"));
}

TEST_F(CompileCache, OldEntriesAndDraftsMakeRoom) {
  shell(R"(for part in 0 1 2 3 4 5 6 7 8 9 a b c d e f; do (
    mkdir -p cache/compiled-v1-$part; cd cache/compiled-v1-$part
    truncate -s 100K old; truncate -s 1K recent .gcnsim-draft-abandoned .gcnsim-draft-in-use
    touch -d '2 days ago' old; touch -d '2 hours ago' recent .gcnsim-draft-abandoned
  ) done)");
  EXPECT_TRUE(compiles("GCNSIM_CACHE_SIZE=1600K"));
  EXPECT_FALSE(compiles("GCNSIM_CACHE_SIZE=1600K"));
  const std::string in_parts_written = "find $(dirname cache/*/????????????????*) -type f -printf '%f\\n'";
  EXPECT_EQ(shell(in_parts_written + " | grep -Ev '.{32}' | LC_ALL=C sort -u").out, ".gcnsim-draft-in-use\nrecent\n");
  EXPECT_THAT(gcnsim_after("GCNSIM_CACHE_SIZE=big", kRun).err, HasSubstr("GCNSIM_CACHE_SIZE: 'big' is not a size"));
}

}  // namespace
}  // namespace gcnsim::test
