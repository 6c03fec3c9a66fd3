#pragma once

#include <string>

#include "tools/analysis/observed_run.h"

// Views of what was observed in a run.
namespace gcnsim::tools {

// The kernel's code, with what each instruction took.
std::string profile_text(const Profile& profile);

// These two need a run with a recording.
std::string timeline_text(const ObservedRun& observed);
// In the Trace Event Format, which Perfetto reads. One of its microseconds stands for a cycle.
std::string chrome_trace(const ObservedRun& observed);

}  // namespace gcnsim::tools
