#pragma once

#include <optional>

#include "tools/analysis/recording.h"
#include "tools/cli/command.h"

// The options that choose what a timeline or a trace covers.
namespace gcnsim::tools {

OptionGroup window_options();

// The options, applied over those of `window`. Throws InputError.
Window read_window(const Arguments& arguments, Window window);

}  // namespace gcnsim::tools
