#pragma once

#include <string>

#include "tools/study/study.h"
#include "tools/sweep/jobs.h"

namespace gcnsim::tools {

// All that a study's results depend on.
struct StudyInputs {
  // Equal for equal inputs, wherever they lie.
  std::string fingerprint;
};

// Reads every file that the study uses, and asks its compilers for their versions. Throws InputError.
StudyInputs survey_inputs(const Study& study, const JobOptions& options = {});

}  // namespace gcnsim::tools
