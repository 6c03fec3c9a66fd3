#include <fmt/core.h>

#include <iostream>

#include "frontend/support/files.h"
#include "frontend/support/installation.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/launch_options.h"
#include "tools/cli/output_files.h"
#include "tools/cli/progress.h"
#include "tools/views/html/page.h"
#include "tools/views/json.h"
#include "tools/views/lesson_article.h"

namespace gcnsim::tools {
namespace {

Arguments experiment_arguments(const Command& command, const CommandWords& words) {
  Arguments arguments = parse_arguments(command, words);
  if (arguments.has("help")) throw InputError("--help is not an experiment");
  return arguments;
}

// `gcnsim run` without its views.
Point launch_experiment(const CommandWords& words) {
  Command launch_only = run_command();
  launch_only.option_groups = {kernel_options(), launch_options(), budget_options(), device_options()};
  const frontend::ParsedLaunch spec = read_launch_to_run(experiment_arguments(launch_only, words));
  return {.request = spec.single(), .dumps = spec.dumps};
}

std::variant<Point, std::string> plan_experiment(const CommandWords& command) {
  CommandWords words(command.begin() + 1, command.end());
  if (command.front() == "run") return launch_experiment(words);
  const Command occupancy = occupancy_command();
  if (command.front() != occupancy.name)
    throw InputError(fmt::format("an experiment starts with 'run' or 'occupancy', not '{}'", command.front()));
  words.emplace_back("--json");
  return occupancy.run(experiment_arguments(occupancy, words));
}

std::string present_article(const Arguments& arguments, const Article& article, const std::string& json) {
  if (const std::optional<std::string> path = arguments.value("html")) {
    frontend::write_file_atomically(*path, {article_html(article)});
  }
  return arguments.has("json") ? json : article_text(article);
}

Findings run_with_progress(const Lesson& lesson, const Arguments& arguments) {
  Progress progress;
  JobOptions jobs = read_jobs(arguments, progress);
  jobs.on_build_notes = print_notes;
  return run_lesson(lesson, plan_experiment, jobs);
}

std::string teach(const Arguments& arguments) {
  check_output_file(arguments, "html");
  const std::filesystem::path folder = installed(kLessonsFolder);
  if (arguments.operands.empty()) {
    const std::vector<Lesson> lessons = read_lessons(folder);
    return present_article(arguments, lessons_article(lessons), lessons_json(lessons));
  }
  const Findings findings = run_with_progress(find_lesson(folder, arguments.operands.front()), arguments);
  std::string output = present_article(arguments, lesson_article(findings), lesson_json(findings));
  if (findings.holds()) return output;
  std::cout << output << std::flush;
  throw std::runtime_error(fmt::format("the experiments contradict a claim of lesson '{}'", findings.lesson.name));
}

}  // namespace

Command lesson_command() {
  return {.name = "lesson",
          .operand = "[NAME]",
          .summary = "List the lessons in GPU scheduling, or run one",
          .description =
              "A lesson poses a question, runs the experiment, explains the numbers that it got, and ends with "
              "something to try. NAME is a lesson's name or number, or the path of a lesson of your own. Without "
              "a NAME, the lessons are listed.",
          .option_groups = {{"Lesson", {json_option(), html_option(), jobs_option()}}},
          .examples = {"2", "latency --html latency.html", "my_course/lesson.toml"},
          .run = teach};
}

}  // namespace gcnsim::tools
