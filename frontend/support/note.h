#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::frontend {

// A remark that is part of a result: something that gcnsim chose or noticed. It never excuses a wrong result.
struct Note {
  enum class Kind : std::uint8_t {
    kCompilerWarning,
    kTarget,
    kBudget,
    kGroupBound,
    kGrid,
    kLds,
    kMadeUpData,
    kOverrun,
    kUnusedMacro,
    kUncheckedOutput,
    kRewrite,
    kOverlap
  };

  Kind kind = Kind::kCompilerWarning;
  std::string text;

  bool operator==(const Note&) const = default;
};

// As JSON spells it.
std::string_view name(Note::Kind kind);

// Appends those that `notes` lacks.
void add_new_notes(std::vector<Note>& notes, std::span<const Note> more);

}  // namespace gcnsim::frontend
