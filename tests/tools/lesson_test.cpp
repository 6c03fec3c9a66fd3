#include <nlohmann/json.hpp>

#include "frontend/support/strings.h"
#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr int kShippedLessons = 15;

class ShippedLesson : public ProgramTest, public testing::WithParamInterface<int> {};

TEST_P(ShippedLesson, BearsOutItsClaimsAndItsExerciseRuns) {
  const Outcome outcome = gcnsim("lesson --json " + std::to_string(GetParam()));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json lesson = nlohmann::json::parse(outcome.out);
  for (const nlohmann::json& section : lesson["sections"]) {
    EXPECT_FALSE(section["claims"].empty()) << section["heading"];
    for (const nlohmann::json& claim : section["claims"]) EXPECT_EQ(claim["holds"], true) << claim;
  }
  const std::string command = lesson["try"]["command"];
  ASSERT_TRUE(command.starts_with("gcnsim "));
  const Outcome exercise = gcnsim(command.substr(command.find(' ')));
  EXPECT_EQ(exercise.status, 0) << exercise.err;
}

INSTANTIATE_TEST_SUITE_P(Lessons, ShippedLesson, testing::Range(1, kShippedLessons + 1),
                         testing::PrintToStringParamName());

class LessonCommand : public ProgramTest {
 protected:
  // By the allocation rule, 64 VGPRs leave room for 16 waves on a CU, and 84 for 12.
  static inline const std::string kLesson = R"(format = 1
title = "Steps"
question = "How many <b>waves</b>?"
[[section]]
heading = "Two kernels"
experiments = [["lean", "Lean", "occupancy --vgprs 64"], ["fat", "Fat", "occupancy --vgprs 84"]]
columns = [["waves", "waves_per_cu"], ["share", "waves_per_cu / lean.waves_per_cu:%"]]
chart = "waves"
claims = ["1 < lean.waves_per_cu / fat.waves_per_cu < 2", "fat.limiter = 'vgprs'"]
text = """
It gains {lean.waves_per_cu / fat.waves_per_cu} times, {{on} {lean.waves_per_cu * 64} lanes,
limited by {fat.limiter}.

    first();
      second();
"""
[try]
text = "Go on."
command = "occupancy --vgprs 128"
)";

  void write_lesson_with(const std::string& part, const std::string& replacement) const {
    ASSERT_THAT(kLesson, HasSubstr(part));
    write("mine.toml", frontend::replaced(kLesson, part, replacement));
  }
};

TEST_F(LessonCommand, ListsEveryLessonInOrder) {
  const nlohmann::json list = json("lesson --json");
  EXPECT_EQ(list["schema"], 1);
  ASSERT_EQ(list["lessons"].size(), kShippedLessons);
  const std::string text = prose("lesson");
  for (int index = 0; index < kShippedLessons; ++index) {
    EXPECT_EQ(list["lessons"][index]["number"], index + 1);
    EXPECT_THAT(text, HasSubstr(list["lessons"][index]["name"]));
  }
}

TEST_F(LessonCommand, FindsALessonByNameNumberOrPath) {
  const std::string lesson = prose("lesson residency");
  EXPECT_THAT(lesson, HasSubstr("Lesson 1."));
  for (const char* same : {"1", "01", "lessons/01-residency", "lessons/01-residency/lesson.toml"})
    EXPECT_EQ(prose(std::string("lesson ") + same), lesson) << same;
  expect_failure(2, "lesson residancy", {"did you mean 'residency'"});
  expect_failure(2, "lesson 99", {"no lesson or file '99'"});
}

TEST_F(LessonCommand, FillsATeachersTextWithWhatItMeasured) {
  write("mine.toml", kLesson);
  const std::string text = gcnsim("lesson mine.toml").out;
  EXPECT_THAT(text, HasSubstr("\nIt gains 1.33 times, {on} 1,024 lanes, limited by vgprs.\n"));
  EXPECT_THAT(text, HasSubstr("\n  Fat      12   75.0%\n"));
  EXPECT_THAT(text, HasSubstr("\n    first();\n      second();\n"));
  EXPECT_THAT(text, HasSubstr("\n    gcnsim occupancy --vgprs 128\n"));

  write("saved.toml", "\xEF\xBB\xBF" + frontend::replaced(kLesson, "\n", "\r\n"));
  EXPECT_EQ(gcnsim("lesson saved.toml").out, text);
}

TEST_F(LessonCommand, SavesAPageInWhichMarkupStaysText) {
  write("mine.toml", kLesson);
  EXPECT_EQ(prose("lesson mine.toml --html page.html"), prose("lesson mine.toml"));
  EXPECT_THAT(read("page.html"),
              AllOf(HasSubstr("It gains 1.33 times"), HasSubstr("How many"), Not(HasSubstr("<b>waves"))));
  expect_failure(2, "lesson mine.toml --html nowhere/page.html", {"--html", "nowhere"});
}

TEST_F(LessonCommand, WithholdsTextThatTheExperimentContradicts) {
  for (const char* claim : {"fat.waves_per_cu > 12", "fat.waves_per_cu < 12", "fat.limiter = 'lds'", "2 < 1 < 3"}) {
    write_lesson_with("fat.limiter = 'vgprs'", claim);
    const Outcome outcome = gcnsim("lesson mine.toml");
    EXPECT_EQ(outcome.status, 1) << claim;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("failed claim"), HasSubstr(claim), Not(HasSubstr("It gains"))));
    EXPECT_THAT(outcome.err, HasSubstr("contradict"));
  }
  const nlohmann::json lesson = nlohmann::json::parse(gcnsim("lesson mine.toml --json").out);
  EXPECT_EQ(lesson["holds"], false);
  EXPECT_EQ(lesson["sections"][0]["text"], nullptr);
}

TEST_F(LessonCommand, PrintsCommandsThatWorkFromAnAwkwardFolder) {
  ASSERT_EQ(shell("cp -r lessons/09-queens \"Zoë's course\"").status, 0);
  const nlohmann::json experiment = json("lesson \"Zoë's course\" --json")["sections"][0]["experiments"][0];
  const std::string command = experiment["command"];
  EXPECT_EQ(json(command.substr(command.find(' ')) + " --json")["cycles"], experiment["result"]["cycles"]);
}

TEST_F(LessonCommand, QueensFindsAll92Solutions) {
  for (const std::string width : {"-D WIDTH=2 --global 256", "-D WIDTH=4 --global 128"}) {
    json("run lessons/09-queens/launch.toml --arg 'solutions=uint[512]' --dump solutions=found.npy " + width);
    const std::string file = read("found.npy");
    int solutions = 0;
    for (const char byte : file.substr(file.size() - 512 * sizeof(int))) solutions += byte;  // each count fits in one
    EXPECT_EQ(solutions, 92) << width;
  }
}

TEST_F(LessonCommand, NamesTheLineAndCauseOfAFaultInALesson) {
  const struct {
    std::string part, replacement, line, cause;
  } faults[] = {
      {"format = 1", "format = 2", "1", "lesson files of format 1"},
      {"format = 1", "", "1", "'format = 1'"},
      {"title = \"Steps\"", "title = Steps", "2", ""},
      {"title = \"Steps\"", "title = 3", "2", "expected a string"},
      {"title = \"Steps\"", "", "1", "'title' is missing"},
      {"claims =", "clams =", "9", "did you mean 'claims'"},
      {"\"Lean\", ", "", "6", "an experiment is"},
      {"[\"fat\"", "[\"lean\"", "6", "two experiments"},
      {"[\"fat\"", "[\"f.t\"", "6", "cannot name"},
      {"occupancy --vgprs 84", "exec -- true", "6", "'run' or 'occupancy'"},
      {"occupancy --vgprs 84", "occupancy --help", "6", "not an experiment"},
      {"occupancy --vgprs 84", "run missing.cl", "6", "missing.cl"},
      {"--vgprs 84", "--vgpr 84", "6", "did you mean '--vgprs'"},
      {"\"waves_per_cu\"]", "\"wave_per_cu\"]", "7", "did you mean 'waves_per_cu'"},
      {"\"waves_per_cu\"]", "\"limiter\"]", "7", "'vgprs' is not a number"},
      {"chart = \"waves\"", "chart = \"time\"", "8", "no column"},
      {"fat.limiter = 'vgprs'", "fat.vgprs", "9", "compares nothing"},
      {"fat.limiter = 'vgprs'", "fat.vgprs <= 3", "9", "not <="},
      {"* 64}", "/ 0}", "10", "no finite value"},
      {"* 64}", "*}", "10", "is missing"},
      {"{fat.limiter}", "{fat.limiter", "10", "never closed"},
      {"\"occupancy --vgprs 128", "\"gcnsim occupancy", "19", "what follows 'gcnsim'"},
  };
  for (const auto& [part, replacement, line, cause] : faults) {
    write_lesson_with(part, replacement);
    expect_failure(2, "lesson mine.toml", {"mine.toml:" + line + ": ", cause});
  }
}

}  // namespace
}  // namespace gcnsim::test
