#include <fmt/core.h>

#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "frontend/support/strings.h"
#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using frontend::replaced;

// "NOTE" marks each comment. The launch and the study name the other files.
const std::map<std::string, std::string> kCleanFiles{
    {"factor.h", "// NOTE\n#define FACTOR \\\n  3\n"},
    {"k.cl",
     "#include \"factor.h\"\n// NOTE\nkernel void k(global float* x, float a) {\n  x[get_local_id(0)] *= a * "
     "FACTOR;\n}\n"},
    {"k.hip",
     "#include \"factor.h\"\n// NOTE\n__attribute__((global)) void k(float* x, float a) {\n  x[0] *= a * FACTOR;\n}\n"},
    {"k.ll",
     "; NOTE\ndefine amdgpu_kernel void @k(ptr addrspace(1) %x, float %a) {\n  store float %a, ptr addrspace(1) %x\n  "
     "ret void\n}\n"},
    {"k.s",
     "; NOTE\ns_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v0, 0\nv_mov_b32 v1, "
     "s6\nglobal_store_dword v0, v1, s[4:5]\n"},
    {"card.toml", "# NOTE\nbase = 'MI50' # NOTE\ncus = 2\nclock_mhz = 1000.5\n"},
    {"launch.toml",
     "# NOTE\nfile = 'k.cl'\ndevice = 'card.toml'\nglobal = '16x16' # NOTE\n[args]\nx = 'float[16]:iota'\na = 1.5\n"},
    {"study.toml", "# NOTE\nlaunch = 'launch.toml'\n[vary]\ncus = [1, # NOTE\n  2]\n"},
    {"lesson.toml", R"(# NOTE
format = 1
title = "One # of two"
question = '''
Is it? # 1.2.3.4.5.6.7.8.9.10.11.12.13.14.15.16.17'''
[[section]]
heading = "It \" # is" # NOTE
text = """
"Yes""""
[try]
text = "Run it."
command = "occupancy --vgprs 24"
)"}};

class SavedFiles : public ProgramTest {
 protected:
  void save(const std::function<std::string(std::string)>& as, const std::string& folder = "") const {
    for (const auto& [name, text] : kCleanFiles) write(folder + name, as(text));
  }

  // What a launch computed, and how long it took.
  std::string outcome_of(const std::string& arguments, const std::string& environment = "") const {
    const Outcome outcome = shell(fmt::format("{} '{}' run --json {}", environment, GCNSIM_PROGRAM, arguments));
    if (outcome.status != 0) return outcome.err;
    const nlohmann::json run = nlohmann::json::parse(outcome.out);
    return fmt::format("{} {} {}", run["output_hash"].dump(), run["cycles"].dump(), run["seconds"].dump());
  }

  std::vector<std::string> outcomes() const {
    std::vector<std::string> all{outcome_of("launch.toml")};
    for (const std::string file : {"k.hip --build-options -nogpuinc", "k.ll", "k.s"})
      all.push_back(outcome_of(file + " --global 1 --arg x=float[1]:1 --arg a=2.5"));
    all.push_back(json("study study.toml --dry-run")["points"].dump());
    all.push_back(prose("lesson lesson.toml"));
    return all;
  }
};

TEST_F(SavedFiles, EveryKindGivesTheSameResultAsACleanOne) {
  save(std::identity());
  const std::vector<std::string> clean = outcomes();
  for (const std::string& outcome : clean) ASSERT_THAT(outcome, testing::Not(testing::HasSubstr("gcnsim: ")));
  for (const char* kept : {"One # of two", "Is it? # 1.2", "It \" # is", "\"Yes\""})
    EXPECT_THAT(clean.back(), testing::HasSubstr(kept));

  // As on Windows: a byte-order mark, CRLF, and no last line end.
  save(
      [](const std::string& text) { return "\xef\xbb\xbf" + replaced(text.substr(0, text.size() - 1), "\n", "\r\n"); });
  EXPECT_EQ(outcomes(), clean);
  // As on an old Macintosh, with Latin-1 up to the end of each comment.
  save([](const std::string& text) {
    return replaced(replaced(text, "NOTE", "d\xe9j\xe0 \"vu\" caf\xe9"), "\n", "\r");
  });
  EXPECT_EQ(outcomes(), clean);
}

TEST_F(SavedFiles, Utf16IsRefusedByName) {
  save([](const std::string& text) {
    std::string wide = "\xff\xfe";
    for (const char letter : text) wide += {letter, '\0'};
    return wide;
  });
  for (const std::string file : {"k.cl", "k.hip", "k.ll", "k.s", "launch.toml"})
    expect_failure(2, "run --global 1 " + file, {file + ":1: ", "UTF-16"});
  for (const std::string command : {"devices card.toml", "study study.toml --dry-run", "lesson lesson.toml"})
    expect_failure(2, command, {".toml:1: ", "UTF-16"});
}

TEST_F(SavedFiles, PathsAndNamesMayBeSpeltAnyWay) {
  save(std::identity());
  const std::string clean = outcome_of("launch.toml --dump x=clean.npy");
  const std::string folder = "-d \xc3\xa9 '\"$HOME;#=,/";
  const std::string typed = R"("-d )"
                            "\xc3\xa9"
                            R"( '\"\$HOME;#=,/")";
  save(std::identity(), folder);
  EXPECT_EQ(outcome_of("-- " + typed + "launch.toml"), clean);
  EXPECT_EQ(json("study --dry-run ./" + typed + "study.toml")["points"], 2);

  const std::string options = " --global 1 --arg x=float[1]:1 --arg a=2.5 ";
  for (const auto& [name, shouted] : {std::pair("k.cl", "K.CL"), {"k.ll", "K.LL"}, {"k.s", "K.S"}}) {
    write(folder + shouted, kCleanFiles.at(name));
    EXPECT_EQ(outcome_of(options + "-- " + typed + shouted), outcome_of(options + name)) << name;
  }
  write("L.TOML", kCleanFiles.at("launch.toml"));
  write("CARD.TOML", kCleanFiles.at("card.toml"));
  write("@IN.NPY", read("clean.npy"));
  EXPECT_EQ(outcome_of("L.TOML --device CARD.TOML --global 16,16"), clean);
  EXPECT_EQ(outcome_of("launch.toml --global '16 X 16' --device Vega_20 --set CUS=2 --set clock_mhz=1000.5"), clean);
  EXPECT_EQ(outcome_of("launch.toml --arg x=@IN.NPY"), outcome_of("launch.toml --arg x=clean.npy"));
  write("-k.cl", "");
  expect_failure(2, "run -k.cl", {"./-k.cl"});
}

// German has a decimal comma, and Turkish has no I for its i.
TEST_F(SavedFiles, NoLocaleChangesAResult) {
  save(std::identity());
  const std::string arguments = "launch.toml --device MI50 --set dram.efficiency=0.5 --mode TIMED";
  const std::string clean = outcome_of(arguments, "LC_ALL=C");
  ASSERT_EQ(shell("localedef -i de_DE -f ISO-8859-1 ./de_DE && localedef -i tr_TR -f ISO-8859-9 ./tr_TR").status, 0);
  ASSERT_EQ(shell("LOCPATH=$PWD LC_ALL=de_DE locale decimal_point").out, ",\n");
  for (const std::string locale : {"de_DE", "tr_TR", "C.UTF-8", "xx_NOWHERE.UTF-8"})
    EXPECT_EQ(outcome_of(arguments, "LOCPATH=$PWD LC_ALL=" + locale), clean) << locale;
}

}  // namespace
}  // namespace gcnsim::test
