#pragma once

#include <string>
#include <vector>

namespace gcnsim::tools {

// Does what gcnsim does with these words, such as {"run", "gemm.toml", "--json"}, and returns what it would print to
// standard output. Throws InputError or Fault, from isa/error.h. `exec` ends the process as its program ended.
std::string run_command_line(const std::vector<std::string>& words);

// The whole of gcnsim's main(): handles signals, prints the output or the error, and returns the exit status.
int run_main(int argc, char** argv);

}  // namespace gcnsim::tools
