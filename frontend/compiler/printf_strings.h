#pragma once

#include <string>

namespace gcnsim::frontend {

// Ends a string argument that with_padded_printf_strings lengthened.
inline constexpr char kPrintfStringPadding = '\x01';

// LLVM leaves the terminator off a %s argument whose length is a multiple of four, and puts the following
// arguments in its place, so the record cannot always be read. This makes such literals one byte longer.
std::string with_padded_printf_strings(std::string ir);

}  // namespace gcnsim::frontend
