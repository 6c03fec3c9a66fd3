#include "tools/program.h"

#include <fmt/core.h>

#include <iostream>

#include "frontend/support/suggestion.h"
#include "isa/error.h"
#include "tools/api/gcnsim.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/exit_status.h"
#include "tools/cli/interruption.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

std::string overview() {
  Table table({{}, {}});
  for (const Command& command : commands()) table.add({command.name + ' ' + command.operand, command.summary});
  return fmt::format(R"(gcnsim {}.

Usage: gcnsim COMMAND [OPTIONS]

{}
Example:
  gcnsim sweep gemm.cl --global 512,512 --local 16,16 --arg n=256

'gcnsim COMMAND --help' lists a command's options, and 'gcnsim --version' gives the version.
Exit status: {}.
)",
                     kPurpose, table.text("  "), kExitStatuses);
}

Command find_command(const std::string& name) {
  std::vector<std::string> names{"--help", "--version"};
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw InputError(fmt::format("there is no command '{}'{}\n'gcnsim --help' lists the commands.", name,
                               frontend::suggestion(name, names)));
}

}  // namespace

std::string run_command_line(const std::vector<std::string>& words) {
  if (words.empty()) throw InputError("a command is needed\n\n" + overview());
  const std::string& first = words.front();
  if (first == "--version") return "gcnsim " GCNSIM_VERSION "\n";
  if (first == "--help" || first == "-h" || first == "help") {
    return words.size() > 1 ? help_text(find_command(words[1])) : overview();
  }
  const Command command = find_command(first);
  const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
  if (arguments.has("help")) return help_text(command);
  for (const std::string& file : arguments.values("plugin")) load_plugin(file);
  return command.run(arguments);
}

int run_main(int argc, char** argv) {
  const auto work = [&] { std::cout << run_command_line({argv + 1, argv + argc}); };
  return run_interruptibly([&] { return exit_status_of("gcnsim", work); });
}

}  // namespace gcnsim::tools
