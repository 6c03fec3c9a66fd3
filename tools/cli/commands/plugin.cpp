#include <fmt/format.h>

#include "isa/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/scaffold/plugin_project.h"

namespace gcnsim::tools {
namespace {

std::string start_plugin(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands;
  if (words.size() != 3 || words[0] != "new")
    throw InputError(
        fmt::format("the usage is: gcnsim plugin new KIND NAME\nThe kinds are {}", fmt::join(plugin_kinds(), ", ")));
  const std::string setting = write_plugin_project(words[1], words[2]);
  return fmt::format(R"(Wrote {0}. In that folder, build it, test it and use it with:

  cmake -B build && cmake --build build && ctest --test-dir build
  gcnsim run FILE --plugin build/{1}.so --set {2}
)",
                     words[2], setting.substr(setting.find('=') + 1), setting);
}

}  // namespace

Command plugin_command() {
  return {.name = "plugin",
          .operand = "new KIND NAME",
          .summary = "Start a plug-in: a policy of your own, with a test",
          .description = fmt::format("Writes the folder NAME, with a small policy and a CMake project that builds and "
                                     "tests it. KIND is one of {}.",
                                     fmt::join(plugin_kinds(), ", ")),
          .examples = {"new scheduler youngest", "new bypass streaming"},
          .run = start_plugin};
}

}  // namespace gcnsim::tools
