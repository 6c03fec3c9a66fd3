#pragma once

#include <string>

#include "tools/study/summary.h"

// What `study` and `merge` print when they end.
namespace gcnsim::tools {

std::string study_text(const Study& study, const StudySummary& summary);
std::string study_json(const Study& study, const StudySummary& summary);

}  // namespace gcnsim::tools
