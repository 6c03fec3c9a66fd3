#pragma once

#include <string>

#include "frontend/compiler/clang.h"

namespace gcnsim::frontend {

// A marker that is never printed. with_working_printf puts it after some strings, and after each backslash of a format.
inline constexpr char kPrintfMark = '\x01';

// Edits unoptimised IR so that the back end turns each call of OpenCL's printf into a record that holds all of its
// arguments. Throws InputError for a call that this compiler would drop.
std::string with_working_printf(std::string ir, const Clang& clang);

}  // namespace gcnsim::frontend
