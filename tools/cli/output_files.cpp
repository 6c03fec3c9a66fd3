#include "tools/cli/output_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "isa/error.h"

namespace gcnsim::tools {

void require_writable(const std::filesystem::path& path, std::string_view option) {
  if (access(path.c_str(), W_OK) != 0)
    throw InputError(fmt::format("--{}: cannot write to {}: {}", option, path.string(), std::strerror(errno)));
}

void check_output_file(const Arguments& arguments, std::string_view option) {
  const std::optional<std::filesystem::path> file = arguments.value(option);
  if (!file) return;
  if (file->empty() || std::filesystem::is_directory(*file))
    throw InputError(fmt::format("--{} needs the name of a file, not '{}'", option, file->string()));
  require_writable(std::filesystem::exists(*file) ? *file : file->parent_path() / ".", option);
}

}  // namespace gcnsim::tools
