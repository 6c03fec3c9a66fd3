#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compiler/clang.h"
#include "isa/target.h"

namespace gcnsim::frontend {

enum class ProgramType : std::uint8_t { kObject, kLibrary, kExecutable };

// A source that needs no other file: the text of each header stands where it was included.
struct ProgramUnit {
  std::string text;
  Clang::Arguments options;

  bool operator==(const ProgramUnit&) const = default;
};

// What a client saves as a program's binary. It holds source, so that budgets and capture still work on it.
struct ProgramBinary {
  ProgramType type = ProgramType::kExecutable;
  std::string processor;
  std::vector<ProgramUnit> units;

  bool operator==(const ProgramBinary&) const = default;
};

std::string write_program_binary(const ProgramBinary& binary);

// Runs no compiler. Throws InputError if it is damaged, of another format or version, or for another target.
ProgramBinary read_program_binary(std::string_view bytes, const isa::Target& target);

}  // namespace gcnsim::frontend
