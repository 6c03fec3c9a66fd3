#pragma once

#include <string_view>
#include <vector>

#include "frontend/compiler/clang.h"
#include "frontend/compiler/source.h"
#include "isa/target.h"

// How every source is compiled, whether a launch names it or an OpenCL program builds it. `options` are the user's,
// and override the recipe's.
namespace gcnsim::frontend {

// The extensions of OpenCL C that a program may use on this target.
std::vector<std::string_view> language_extensions(const isa::Target& target);

// The arguments with which clang reads a language for a target. The caller adds the output kind and the input file.
Clang::Arguments front_end_recipe(const Clang& clang, Language language, const isa::Target& target,
                                  const Clang::Arguments& options);

// The arguments with which clang compiles the IR on its input to an object.
Clang::Arguments back_end_recipe(const Clang& clang, const isa::Target& target, const Clang::Arguments& options);

}  // namespace gcnsim::frontend
