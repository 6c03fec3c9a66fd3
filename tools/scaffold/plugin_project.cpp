#include "tools/scaffold/plugin_project.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "frontend/device/device_file.h"
#include "frontend/support/built_in_file.h"
#include "frontend/support/files.h"
#include "frontend/support/installation.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "isa/error.h"

namespace gcnsim::tools {
namespace {

struct PluginKind {
  std::string_view name;  // and of its template
  std::string_view key;
  std::string_view test_options;
};

constexpr auto kPluginKinds = std::to_array<PluginKind>({
    {"scheduler", "scheduler"},
    {"allocation", "allocation"},
    {"register-file", "register_file.design"},
    {"placement", "placement"},
    {"throttle", "dispatch.throttle"},
    {"fetch-arbiter", "fetch.arbiter"},
    {"replacement", "l1.replacement"},
    {"bypass", "l1.bypass"},
    {"prefetcher", "l1.prefetcher"},
    {"dram-scheduler", "dram.scheduler"},
    {"observer", "observer"},
    {"spill-policy", "spill_policy", "--vgprs 24 --rewrite "},
});

constexpr auto kScaffoldFiles = std::to_array<frontend::BuiltInFile>({
#include "scaffold_files.inc"
});

std::string scaffold_text(std::string_view name) {
  return std::string(std::ranges::find(kScaffoldFiles, name, &frontend::BuiltInFile::name)->text);
}

const PluginKind& find_plugin_kind(std::string_view typed) {
  const std::string name = frontend::replaced(frontend::lower_case(typed), "_", "-");
  const auto* kind = std::ranges::find(kPluginKinds, name, &PluginKind::name);
  if (kind != kPluginKinds.end()) return *kind;
  const std::vector<std::string> kinds = plugin_kinds();
  throw InputError(fmt::format("there is no kind '{}'{}\nThe kinds are {}", typed, frontend::suggestion(typed, kinds),
                               fmt::join(kinds, ", ")));
}

// The name of the project's parameters and counters, which must not be one of gcnsim's own.
std::string plugin_identifier(const std::string& name) {
  const std::string plain = frontend::replaced(frontend::lower_case(name), "-", "_");
  const bool is_taken = std::ranges::any_of(
      frontend::device_keys(), [&](const std::string& key) { return key.substr(0, key.find('.')) == plain; });
  constexpr auto kOtherKeys =
      std::to_array<std::string_view>({"format", "base", "name", "chip", "description", "checked_against"});
  return is_taken || std::ranges::count(kOtherKeys, plain) != 0 ? "my_" + plain : plain;
}

}  // namespace

std::vector<std::string> plugin_kinds() {
  std::vector<std::string> names;
  for (const PluginKind& kind : kPluginKinds) names.emplace_back(kind.name);
  return names;
}

std::string write_plugin_project(std::string_view kind_name, const std::filesystem::path& folder) {
  const PluginKind& kind = find_plugin_kind(kind_name);
  const std::string name = (folder.has_filename() ? folder : folder.parent_path()).filename();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 || !std::ranges::all_of(name, is_plain))
    throw InputError(
        fmt::format("'{}' cannot name a policy; start with a letter, and go on with letters, digits, - and _", name));
  if (std::ranges::count(std::ranges::find(sim::choices(), kind.key, &sim::Choice::key)->names(), name) != 0)
    throw InputError(fmt::format("gcnsim has a {} called '{}'; choose another name", kind.name, name));
  if (exists(folder) && !(is_directory(folder) && is_empty(folder)))
    throw InputError(fmt::format("{} exists, and was left as it is", folder.string()));

  const auto fields =
      std::to_array<std::pair<std::string, std::string>>({{"@POLICY@", scaffold_text(kind.name)},
                                                          {"@NAME@", name},
                                                          {"@ID@", plugin_identifier(name)},
                                                          {"@KEY@", std::string(kind.key)},
                                                          {"@OPTIONS@", std::string(kind.test_options)},
                                                          {"@PREFIX@", installed("lib/cmake/gcnsim").string()}});
  const auto write = [&](const std::string& file, std::string_view model) {
    std::string text = scaffold_text(model);
    for (const auto& [field, value] : fields) text = frontend::replaced(std::move(text), field, value);
    frontend::write_file_atomically(folder / file, {text});
  };
  create_directories(folder);
  write("CMakeLists.txt", "project");
  write(name + ".cpp", "source");
  write("test.cmake", "test");
  write("test.cl", "kernel");
  return fmt::format("{}={}", kind.key, name);
}

}  // namespace gcnsim::tools
