#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/results/reader.h"

namespace gcnsim::tools {

// The distinct notes of many points, in order of appearance. It keeps the first hundred; the rows still hold them all.
class PointNotes {
 public:
  // The kind is text, since a later release's file may have others.
  struct Entry {
    std::string launch;
    std::string kind;
    std::string text;

    bool operator==(const Entry&) const = default;
  };

  // Takes a point's `launch` and `notes` cells. Throws InputError if the second is not a list of notes.
  void add(const Value& launch, const Value& notes);
  void add(const ResultsTable& points);
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

// Those of a results file. Throws as read_points() does.
PointNotes read_notes(const std::filesystem::path& path);

}  // namespace gcnsim::tools
