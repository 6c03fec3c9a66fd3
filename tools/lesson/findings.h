#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tools/experiment/engine.h"
#include "tools/lesson/figures.h"
#include "tools/lesson/lesson.h"

namespace gcnsim::tools {

// A lesson, and what its experiments gave this time.
struct Findings {
  struct Section {
    std::vector<std::vector<std::string>> cells;  // by experiment and column
    std::vector<double> charted;                  // by experiment
    std::vector<CheckedClaim> claims;
    std::string text;  // empty unless every claim holds

    bool holds() const { return std::ranges::all_of(claims, &CheckedClaim::holds); }
  };

  Lesson lesson;
  std::map<std::string, std::string> results;  // each experiment's JSON, by its name
  std::vector<Section> sections;               // one for each of the lesson's

  bool holds() const { return std::ranges::all_of(sections, &Section::holds); }
};

// The point that a command runs; or its JSON, if it runs nothing.
using Experimenter = std::function<std::variant<Point, std::string>(const CommandWords&)>;

// Throws InputError or Fault, with the place in the lesson's file.
Findings run_lesson(const Lesson& lesson, const Experimenter& experimenter, const JobOptions& options);

}  // namespace gcnsim::tools
