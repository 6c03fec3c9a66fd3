#pragma once

#include <string>
#include <vector>

#include "tools/sweep/sweep.h"

namespace gcnsim::tools {

// Which point of a sweep is fastest and why, in one sentence, and then one for each reason that the launch
// cannot gain from a smaller budget.
std::vector<std::string> verdict(const Sweep& sweep);

}  // namespace gcnsim::tools
