#include "tools/results/notes.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gcnsim::tools {

void PointNotes::add(const Value& launch, const Value& notes) try {
  constexpr std::size_t kMostEntries = 100;
  if (is_missing(notes)) return;
  for (const nlohmann::json& note : nlohmann::json::parse(value_text(notes))) {
    Entry entry{value_text(launch), note.at("kind"), note.at("text")};
    if (entries_.size() < kMostEntries && std::ranges::count(entries_, entry) == 0)
      entries_.push_back(std::move(entry));
  }
} catch (const nlohmann::json::exception&) {
  throw InputError("the column 'notes' is damaged");
}

void PointNotes::add(const ResultsTable& points) {
  for (std::size_t row = 0; row < points.rows; ++row) add(points.at(row, "launch"), points.at(row, "notes"));
}

PointNotes read_notes(const std::filesystem::path& path) {
  PointNotes notes;
  notes.add(read_points(path, {"launch", "notes"}));
  return notes;
}

}  // namespace gcnsim::tools
