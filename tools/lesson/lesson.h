#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// A lesson as its file gives it; docs/guide/lessons.md describes the format.
namespace gcnsim::tools {

// A lesson's text with its place in the file, for errors that show only after the experiments have run.
struct LessonText {
  std::string text;
  std::string place;  // "FILE:LINE"
};

// A gcnsim command line without the program's name. The files beside the lesson have their whole paths.
using CommandWords = std::vector<std::string>;

struct Lesson {
  struct Experiment {
    std::string name;
    std::string label;
    CommandWords command;
    std::string place;
  };
  struct Column {
    std::string title;
    LessonText figure;
  };
  // A table with a row for each experiment, and text that is true if the claims are.
  struct Section {
    std::string heading;
    std::vector<Experiment> experiments;
    std::vector<Column> columns;
    std::optional<std::size_t> charted_column;
    std::vector<LessonText> claims;
    LessonText text;
  };

  std::string name;
  std::optional<int> number;
  std::string title;
  std::string question;
  std::vector<Section> sections;
  std::string exercise;
  CommandWords exercise_command;
};

// `path` is a lesson file, or a folder with a lesson.toml. Throws InputError.
Lesson read_lesson(const std::filesystem::path& path);

// The lessons in the subfolders of `folder`, by number and then by name.
std::vector<Lesson> read_lessons(const std::filesystem::path& folder);

// The lesson of `folder` with this name or number, or else the one at this path. Throws InputError.
Lesson find_lesson(const std::filesystem::path& folder, const std::string& wanted);

}  // namespace gcnsim::tools
