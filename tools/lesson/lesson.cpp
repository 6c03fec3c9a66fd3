#include "tools/lesson/lesson.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <set>

#include "frontend/support/files.h"
#include "frontend/support/place.h"
#include "frontend/support/shell_words.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "frontend/support/toml_file.h"
#include "isa/error.h"

namespace gcnsim::tools {
namespace {

using frontend::place_of;
using frontend::refuse_at;

constexpr frontend::TomlFormat kLessonFormat{"lesson", 1};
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

const toml::table& table_at(const toml::node& node) {
  if (!node.is_table()) refuse_at(node, "expected a table here");
  return *node.as_table();
}

void allow_only(const toml::node& node, const std::vector<std::string>& keys) {
  for (const auto& [key, value] : table_at(node)) {
    if (std::ranges::count(keys, key.str()) == 0) refuse_at(value, frontend::unknown_key(key.str(), keys));
  }
}

const toml::node& required_member(const toml::node& node, std::string_view key) {
  const toml::node* found = table_at(node).get(key);
  if (found == nullptr) refuse_at(node, fmt::format("the key '{}' is missing", key));
  return *found;
}

const toml::array& list_at(const toml::node& node) {
  if (!node.is_array()) refuse_at(node, "expected an array here");
  return *node.as_array();
}

const toml::array& tuple_at(const toml::node& node, std::size_t size, std::string_view form) {
  if (!node.is_array() || node.as_array()->size() != size) refuse_at(node, form);
  return *node.as_array();
}

std::string text_at(const toml::node& node) {
  if (!node.is_string()) refuse_at(node, "expected a string here");
  return node.as_string()->get();
}

LessonText placed_text(const toml::node& node) { return {text_at(node), place_of(node)}; }

Lesson::Column lesson_column(const toml::node& node) {
  const toml::array& fields = tuple_at(node, 2, R"(a column is ["title", "figure"])");
  return {text_at(fields[0]), placed_text(fields[1])};
}

class LessonReader {
 public:
  explicit LessonReader(std::filesystem::path file) : file_(std::move(file)) {}

  Lesson read() {
    const toml::table root =
        frontend::parse_toml(frontend::read_text_file(file_, frontend::kMaxTomlBytes), file_, kLessonFormat);
    if (!root.contains("format"))
      refuse_at(root, fmt::format("a lesson starts with 'format = {}'", kLessonFormat.version));
    allow_only(root, {"format", "title", "question", "section", "try"});
    const auto [name, number] = lesson_name(whole_path_);
    Lesson lesson{name, number, text_at(required_member(root, "title")), text_at(required_member(root, "question"))};
    for (const toml::node& node : list_at(required_member(root, "section"))) lesson.sections.push_back(section(node));
    const toml::node& exercise = required_member(root, "try");
    allow_only(exercise, {"text", "command"});
    lesson.exercise = text_at(required_member(exercise, "text"));
    lesson.exercise_command = command(required_member(exercise, "command"));
    return lesson;
  }

 private:
  Lesson::Section section(const toml::node& node) {
    allow_only(node, {"heading", "experiments", "columns", "chart", "claims", "text"});
    Lesson::Section section{.heading = text_at(required_member(node, "heading")),
                            .text = placed_text(required_member(node, "text"))};
    if (table_at(node).contains("experiments") || table_at(node).contains("columns")) {
      for (const toml::node& entry : list_at(required_member(node, "experiments")))
        section.experiments.push_back(experiment(entry));
      for (const toml::node& entry : list_at(required_member(node, "columns")))
        section.columns.push_back(lesson_column(entry));
    }
    if (const toml::node* chart = table_at(node).get("chart")) {
      const auto charted = std::ranges::find(section.columns, text_at(*chart), &Lesson::Column::title);
      if (charted == section.columns.end())
        refuse_at(*chart, fmt::format("no column has the title '{}'", text_at(*chart)));
      section.charted_column = charted - section.columns.begin();
    }
    if (const toml::node* claims = table_at(node).get("claims")) {
      for (const toml::node& claim : list_at(*claims)) section.claims.push_back(placed_text(claim));
    }
    return section;
  }

  Lesson::Experiment experiment(const toml::node& node) {
    const toml::array& fields = tuple_at(node, 3, R"(an experiment is ["name", "label", "command"])");
    const std::string name = text_at(fields[0]);
    if (name.empty() || name.find_first_of(" .*/<=>{}:'") != std::string::npos)
      refuse_at(node, fmt::format("'{}' cannot name an experiment; use letters, digits and _", name));
    if (!experiment_names_.insert(name).second)
      refuse_at(node, fmt::format("two experiments have the name '{}'", name));
    return {name, text_at(fields[1]), command(fields[2]), place_of(node)};
  }

  CommandWords command(const toml::node& node) const {
    const std::string line = text_at(node);
    CommandWords words = frontend::at_place(place_of(node), [&] { return frontend::split_words(line); });
    if (words.empty() || words.front() == "gcnsim")
      refuse_at(node, "a command starts with what follows 'gcnsim', such as 'run'");
    for (std::string& word : std::span(words).subspan(1)) {
      const std::filesystem::path beside = whole_path_.parent_path() / word;
      if (std::error_code no_file; std::filesystem::is_regular_file(beside, no_file)) word = beside.lexically_normal();
    }
    return words;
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
    if (frontend::lower_case(wanted) == frontend::lower_case(name) ||
        (number && frontend::parse_number<int>(wanted) == number))
      return read_lesson(file);
    names.push_back(name);
  }
  if (std::error_code no_file; std::filesystem::exists(wanted, no_file)) return read_lesson(wanted);
  throw InputError(fmt::format("there is no lesson or file '{}'{}\n'gcnsim lesson' lists the lessons.", wanted,
                               frontend::suggestion(wanted, names)));
}

}  // namespace gcnsim::tools
