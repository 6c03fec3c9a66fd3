#pragma once

#include <span>

#include "frontend/code_object/code_object.h"

namespace gcnsim::frontend {

// Gives parameters and variables the names and types that they lack, from a binary that was built with -g.
void add_dwarf_types(const ElfFile& elf, std::span<Kernel> kernels, std::span<DeviceVariable> variables);

}  // namespace gcnsim::frontend
