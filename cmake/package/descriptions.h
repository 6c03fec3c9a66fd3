#pragma once

#include <span>
#include <string>

#include "tools/cli/command.h"

// The table of commands, in the languages of the programs that show it to users.
namespace gcnsim::tools {

std::string man_page(std::span<const Command> commands);
std::string bash_completion(std::span<const Command> commands);
std::string zsh_completion(std::span<const Command> commands);

}  // namespace gcnsim::tools
