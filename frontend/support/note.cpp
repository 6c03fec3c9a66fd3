#include "frontend/support/note.h"

#include <algorithm>

namespace gcnsim::frontend {

std::string_view name(Note::Kind kind) {
  switch (kind) {
    case Note::Kind::kCompilerWarning:
      return "compiler_warning";
    case Note::Kind::kTarget:
      return "target";
    case Note::Kind::kBudget:
      return "budget";
    case Note::Kind::kGroupBound:
      return "group_bound";
    case Note::Kind::kGrid:
      return "grid";
    case Note::Kind::kLds:
      return "lds";
    case Note::Kind::kMadeUpData:
      return "made_up_data";
    case Note::Kind::kOverrun:
      return "overrun";
    case Note::Kind::kUnusedMacro:
      return "unused_macro";
    case Note::Kind::kUncheckedOutput:
      return "unchecked_output";
    case Note::Kind::kRewrite:
      return "rewrite";
    case Note::Kind::kOverlap:
      return "overlap";
  }
  return {};
}

void add_new_notes(std::vector<Note>& notes, std::span<const Note> more) {
  for (const Note& note : more)
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
}

}  // namespace gcnsim::frontend
