#pragma once

#include <string>
#include <vector>

#include "frontend/support/note.h"
#include "tools/study/inputs.h"

// The keys of [vary] whose spelling only the kernels can judge.
namespace gcnsim::tools {

// Throws InputError, with the nearest name, if no kernel has a varied argument. It compiles until it finds them.
void require_varied_arguments(const Study& study, const StudyInputs& inputs);

// Such a macro is probably misspelt, though a system header or token pasting could still use it.
std::vector<frontend::Note> note_unmentioned_macros(const Study& study, const StudyInputs& inputs);

}  // namespace gcnsim::tools
