#pragma once

#include <string_view>
#include <vector>

#include "frontend/compiler/clang.h"
#include "frontend/opencl/program/program_binary.h"
#include "isa/error.h"
#include "isa/target.h"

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
// What the link makes. Options about arithmetic only permit changes, so they are checked and dropped.
ProgramType parse_link_options(std::string_view text);

// The extensions of OpenCL C that a program may use on this target.
std::vector<std::string_view> language_extensions(const isa::Target& target);

// The options that make the compiler's predefined macros describe the device.
Clang::Arguments device_options(const isa::Target& target);

}  // namespace gcnsim::frontend
