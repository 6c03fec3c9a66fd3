#pragma once

#include <string>

#include "isa/target.h"

namespace gcnsim::frontend {

class ElfFile;

// The processor that a GPU binary is for, as its compiler names it: "gfx803", "gfx1030", "gfx9-generic".
std::string processor_name(const ElfFile& elf);

// Whether code for the named processor runs on `target`.
bool runs_on(std::string_view processor, const isa::Target& target);

// The first GCN target that runs code for the named processor. Throws InputError for another GPU family.
const isa::Target& gcn_target(std::string_view processor);

}  // namespace gcnsim::frontend
