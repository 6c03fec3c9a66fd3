#pragma once

#include <optional>

#include "tools/analysis/recording.h"
#include "tools/cli/command.h"

// The options that choose what a timeline or a trace covers.
namespace gcnsim::tools {

struct WindowChoice {
  Window window;
  std::optional<double> start_share;  // of the launch's cycles, in place of window.start
};

OptionGroup window_options();

// The options, applied over the defaults. Throws InputError.
WindowChoice read_window(const Arguments& arguments, Window defaults);

}  // namespace gcnsim::tools
