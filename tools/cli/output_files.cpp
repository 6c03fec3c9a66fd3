#include "tools/cli/output_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include "frontend/support/descriptor.h"
#include "frontend/support/draft_file.h"
#include "frontend/support/place.h"
#include "isa/error.h"

namespace gcnsim::tools {
namespace {

void require_writable(const std::filesystem::path& file, std::string_view option) try {
  const frontend::DraftFile trial(file);
  if (exists(file) || !frontend::file_behind(file)) frontend::checked_system_call(access(file.c_str(), W_OK));
} catch (const std::system_error& error) {
  throw InputError(fmt::format("--{}: cannot write to {}: {}", option, file.string(), error.code().message()));
}

void require_output_file(const std::filesystem::path& file, std::string_view option,
                         const std::vector<std::string>& inputs) {
  std::error_code absent;
  const bool is_next_option = file.native().starts_with("--");
  if (file.empty() || is_next_option || is_directory(file, absent))
    throw InputError(fmt::format("--{} needs the name of a file, not '{}'", option, file.string()));
  require_writable(file, option);
  for (const std::string& input : inputs) {
    if (is_regular_file(file) && equivalent(file, input, absent))
      throw InputError(fmt::format("--{} needs a name of its own; it would overwrite the input {}", option, input));
  }
}

}  // namespace

void check_output_file(const Arguments& arguments, std::string_view option) {
  if (const std::optional<std::string> file = arguments.value(option))
    require_output_file(*file, option, arguments.operands);
}

void check_output_folder(const std::filesystem::path& folder, std::string_view option) {
  std::error_code explained_below;
  create_directories(folder, explained_below);
  require_writable(folder / "", option);
}

void check_dump_files(const frontend::ParsedLaunch& spec) {
  for (const frontend::Assignment& dump : spec.dumps)
    frontend::at_place(dump.place, [&] { require_output_file(dump.value, "dump", {spec.compile.file}); });
}

}  // namespace gcnsim::tools
