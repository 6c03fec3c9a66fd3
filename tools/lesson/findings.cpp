#include "tools/lesson/findings.h"

#include <fmt/core.h>

#include "isa/error.h"
#include "tools/results/documents.h"

namespace gcnsim::tools {
namespace {

template <typename Work>
auto at_place(const std::string& place, const Work& work) try {
  return work();
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", place, error.what()));
} catch (const Fault& fault) {
  throw Fault(fmt::format("{}: {}", place, fault.what()));
}

Findings::Section fill_section(const Lesson::Section& section, const Figures& figures) {
  Findings::Section found;
  for (const Lesson::Experiment& row : section.experiments) {
    std::vector<std::string>& cells = found.cells.emplace_back();
    for (const Lesson::Column& column : section.columns) {
      at_place(column.figure.place, [&] {
        if (cells.size() == section.charted_column)
          found.charted.push_back(figures.number(column.figure.text, row.name));
        cells.push_back(figures.shown(column.figure.text, row.name));
      });
    }
  }
  for (const LessonText& claim : section.claims)
    found.claims.push_back(at_place(claim.place, [&] { return figures.checked(claim.text); }));
  if (found.holds()) found.text = at_place(section.text.place, [&] { return figures.filled(section.text.text); });
  return found;
}

}  // namespace

Findings run_lesson(const Lesson& lesson, const Experimenter& experimenter, const JobOptions& options) {
  Findings findings{lesson};
  std::vector<const Lesson::Experiment*> launched;
  std::vector<Point> points;
  for (const Lesson::Section& section : lesson.sections) {
    for (const Lesson::Experiment& experiment : section.experiments) {
      auto planned = at_place(experiment.place, [&] { return experimenter(experiment.command); });
      if (auto* json = std::get_if<std::string>(&planned)) {
        findings.results[experiment.name] = std::move(*json);
      } else {
        launched.push_back(&experiment);
        points.push_back(std::get<Point>(std::move(planned)));
      }
    }
  }
  std::vector<Outcome> outcomes = Engine(options).evaluate("Running the experiments", points);
  for (std::size_t job = 0; job < points.size(); ++job) {
    findings.results[launched[job]->name] =
        at_place(launched[job]->place, [&] { return run_json(std::move(outcomes[job]).take().run); });
  }

  Figures figures;
  for (const auto& [name, json] : findings.results) figures.add(name, json);
  for (const Lesson::Section& section : lesson.sections) findings.sections.push_back(fill_section(section, figures));
  return findings;
}

}  // namespace gcnsim::tools
