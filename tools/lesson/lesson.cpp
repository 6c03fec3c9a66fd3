#include "tools/lesson/lesson.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <climits>
#include <set>

#include "frontend/support/files.h"
#include "frontend/support/shell_words.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "isa/error.h"

namespace gcnsim::tools {
namespace {

constexpr int kLessonFormat = 1;
constexpr std::string_view kLessonFileName = "lesson.toml";

struct LessonName {
  std::string name;
  std::optional<int> number;
};

// Both 07-groups/lesson.toml and 07-groups.toml are lesson 7, 'groups'.
LessonName lesson_name(const std::filesystem::path& file) {
  const std::string whole = file.filename() == kLessonFileName ? file.parent_path().filename() : file.stem();
  const std::size_t dash = whole.find('-');
  const std::optional<int> number = frontend::parse_number<int>(std::string_view(whole).substr(0, dash));
  return {number ? whole.substr(dash + 1) : whole, number};
}

std::vector<std::filesystem::path> lesson_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& subfolder : std::filesystem::directory_iterator(folder)) {
    if (std::filesystem::exists(subfolder / kLessonFileName)) files.push_back(subfolder / kLessonFileName);
  }
  std::ranges::sort(files, {}, [](const std::filesystem::path& file) {
    return std::pair(lesson_name(file).number.value_or(INT_MAX), file);
  });
  return files;
}

class LessonReader {
 public:
  explicit LessonReader(std::filesystem::path file) : file_(std::move(file)) {}

  Lesson read() try {
    const toml::table root = toml::parse(frontend::read_text_file(file_));
    if (root["format"].value<int>() != kLessonFormat)
      refuse(root.source(), fmt::format("this gcnsim reads lessons that say 'format = {}'", kLessonFormat));
    allow_only(root, {"format", "title", "question", "section", "try"});
    const auto [name, number] = lesson_name(whole_path_);
    Lesson lesson{name, number, text(member(root, "title")), text(member(root, "question"))};
    for (const toml::node& node : list(member(root, "section"))) lesson.sections.push_back(section(node));
    const toml::node& exercise = member(root, "try");
    allow_only(exercise, {"text", "command"});
    lesson.exercise = text(member(exercise, "text"));
    lesson.exercise_command = command(member(exercise, "command"));
    return lesson;
  } catch (const toml::parse_error& error) {
    refuse(error.source(), error.description());
  }

 private:
  Lesson::Section section(const toml::node& node) {
    allow_only(node, {"heading", "experiments", "columns", "chart", "claims", "text"});
    Lesson::Section section{.heading = text(member(node, "heading")), .text = placed(member(node, "text"))};
    if (table(node).contains("experiments") || table(node).contains("columns")) {
      for (const toml::node& entry : list(member(node, "experiments")))
        section.experiments.push_back(experiment(entry));
      for (const toml::node& entry : list(member(node, "columns"))) section.columns.push_back(column(entry));
    }
    if (const toml::node* chart = table(node).get("chart")) {
      const auto charted = std::ranges::find(section.columns, text(*chart), &Lesson::Column::title);
      if (charted == section.columns.end())
        refuse(chart->source(), fmt::format("no column has the title '{}'", text(*chart)));
      section.charted_column = charted - section.columns.begin();
    }
    if (const toml::node* claims = table(node).get("claims")) {
      for (const toml::node& claim : list(*claims)) section.claims.push_back(placed(claim));
    }
    return section;
  }

  Lesson::Experiment experiment(const toml::node& node) {
    const toml::array& fields = tuple(node, 3, R"(an experiment is ["name", "label", "command"])");
    const std::string name = text(fields[0]);
    if (name.empty() || name.find_first_of(" .*/<=>{}:'") != std::string::npos)
      refuse(node.source(), fmt::format("'{}' cannot name an experiment; use letters, digits and _", name));
    if (!experiment_names_.insert(name).second)
      refuse(node.source(), fmt::format("two experiments have the name '{}'", name));
    return {name, text(fields[1]), command(fields[2]), place(node.source())};
  }

  Lesson::Column column(const toml::node& node) const {
    const toml::array& fields = tuple(node, 2, R"(a column is ["title", "figure"])");
    return {text(fields[0]), placed(fields[1])};
  }

  CommandWords command(const toml::node& node) const {
    const std::string line = text(node);
    CommandWords words;
    try {
      words = frontend::split_words(line);
    } catch (const InputError& error) {
      refuse(node.source(), error.what());
    }
    if (words.empty() || words.front() == "gcnsim")
      refuse(node.source(), "a command starts with what follows 'gcnsim', such as 'run'");
    for (std::string& word : std::span(words).subspan(1)) {
      const std::filesystem::path beside = whole_path_.parent_path() / word;
      if (std::error_code no_file; std::filesystem::is_regular_file(beside, no_file)) word = beside.lexically_normal();
    }
    return words;
  }

  void allow_only(const toml::node& node, const std::vector<std::string>& keys) const {
    for (const auto& [key, value] : table(node)) {
      if (std::ranges::count(keys, key.str()) == 0)
        refuse(key.source(), fmt::format("unknown key '{}'{}", key.str(), frontend::suggestion(key.str(), keys)));
    }
  }

  const toml::node& member(const toml::node& node, std::string_view key) const {
    const toml::node* found = table(node).get(key);
    if (found == nullptr) refuse(node.source(), fmt::format("the key '{}' is missing", key));
    return *found;
  }

  const toml::table& table(const toml::node& node) const {
    if (!node.is_table()) refuse(node.source(), "expected a table here");
    return *node.as_table();
  }

  const toml::array& list(const toml::node& node) const {
    if (!node.is_array()) refuse(node.source(), "expected an array here");
    return *node.as_array();
  }

  const toml::array& tuple(const toml::node& node, std::size_t size, std::string_view form) const {
    if (!node.is_array() || node.as_array()->size() != size) refuse(node.source(), form);
    return *node.as_array();
  }

  std::string text(const toml::node& node) const {
    if (!node.is_string()) refuse(node.source(), "expected a string here");
    return node.as_string()->get();
  }

  LessonText placed(const toml::node& node) const { return {text(node), place(node.source())}; }

  std::string place(const toml::source_region& region) const {
    return fmt::format("{}:{}", file_.string(), region.begin.line);
  }

  [[noreturn]] void refuse(const toml::source_region& region, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", place(region), cause));
  }

  std::filesystem::path file_;
  std::filesystem::path whole_path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(file_));
  std::set<std::string> experiment_names_;
};

}  // namespace

Lesson read_lesson(const std::filesystem::path& path) {
  return LessonReader(std::filesystem::is_directory(path) ? path / kLessonFileName : path).read();
}

std::vector<Lesson> read_lessons(const std::filesystem::path& folder) {
  std::vector<Lesson> lessons;
  std::ranges::transform(lesson_files(folder), std::back_inserter(lessons), read_lesson);
  return lessons;
}

Lesson find_lesson(const std::filesystem::path& folder, const std::string& wanted) {
  std::vector<std::string> names;
  for (const std::filesystem::path& file : lesson_files(folder)) {
    const auto [name, number] = lesson_name(file);
    if (wanted == name || (number && frontend::parse_number<int>(wanted) == number)) return read_lesson(file);
    names.push_back(name);
  }
  if (std::error_code no_file; std::filesystem::exists(wanted, no_file)) return read_lesson(wanted);
  throw InputError(fmt::format("there is no lesson or file '{}'{}\n'gcnsim lesson' lists the lessons.", wanted,
                               frontend::suggestion(wanted, names)));
}

}  // namespace gcnsim::tools
