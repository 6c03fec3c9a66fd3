#pragma once

#include <string_view>

#include "frontend/compiler/clang.h"
#include "frontend/opencl/program/program_binary.h"
#include "isa/error.h"

namespace gcnsim::frontend {

// The options are wrong, whatever the source says.
class OptionsError : public InputError {
 public:
  using InputError::InputError;
};

struct CompileOptions {
  Clang::Arguments include_folders;  // as -I options
  Clang::Arguments others;
};

// These read the strings that OpenCL clients pass, and throw OptionsError.
CompileOptions parse_compile_options(std::string_view text);
// Returns the kind of program to link. Arithmetic options only permit optimisations, so they are checked and dropped.
ProgramType parse_link_options(std::string_view text);

}  // namespace gcnsim::frontend
