#pragma once

#include <vector>

#include "tools/cli/command.h"

namespace gcnsim::tools {

Command sweep_command();
Command run_command();
Command tune_command();
Command study_command();
Command merge_command();
Command report_command();
Command exec_command();
Command rebudget_command();
Command occupancy_command();
Command disasm_command();
Command lesson_command();
Command devices_command();
Command plugin_command();

// In the order that --help lists them.
inline std::vector<Command> commands() {
  std::vector all{sweep_command(),     run_command(),    tune_command(),   study_command(),
                  merge_command(),     report_command(), exec_command(),   rebudget_command(),
                  occupancy_command(), disasm_command(), lesson_command(), devices_command()};
  for (Command& command : all)
    command.option_groups.push_back(
        {"Plug-ins", {{"plugin", "FILE.so", "Load policies, with their parameters and counters; may be repeated"}}});
  all.push_back(plugin_command());
  return all;
}

}  // namespace gcnsim::tools
