#pragma once

#include <string>
#include <vector>

#include "frontend/support/note.h"
#include "tools/study/inputs.h"

// Checks the keys of [vary] that name arguments and macros, which only the kernels can confirm.
namespace gcnsim::tools {

// Throws InputError, with the nearest name, if no kernel has a varied argument. It compiles until it finds them.
void require_varied_arguments(const Study& study, const StudyInputs& inputs);

// Notes each varied macro that no source mentions. It is probably misspelt, unless a system header or ## uses it.
std::vector<frontend::Note> note_unmentioned_macros(const Study& study, const StudyInputs& inputs);

}  // namespace gcnsim::tools
