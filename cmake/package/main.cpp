// Writes the manual page and the shells' completions into the working directory.

#include "cmake/package/descriptions.h"
#include "frontend/support/files.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/exit_status.h"

int main() {
  using namespace gcnsim::tools;
  using gcnsim::frontend::write_file_atomically;
  return exit_status_of("gcnsim-describe", [] {
    const std::vector<Command> all = commands();
    write_file_atomically("gcnsim.1", {man_page(all)});
    write_file_atomically("gcnsim.bash", {bash_completion(all)});
    write_file_atomically("_gcnsim", {zsh_completion(all)});
  });
}
