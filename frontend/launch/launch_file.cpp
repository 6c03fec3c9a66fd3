#include "frontend/launch/launch_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/launch/launch_table.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// TOML's integers are signed, and have no negative zero.
std::string toml_scalar(const std::string& text) {
  const auto whole = parse_number<std::int64_t>(text);
  return whole && fmt::to_string(*whole) == text ? text : toml_string(text);
}

// So that splitting it into words gives it back whole.
std::string escaped_word(std::string_view word) {
  std::string escaped;
  for (const char letter : word) {
    if (contains(" \t\r\n\"'\\", {&letter, 1})) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

template <typename Values, typename Spelling>
std::string toml_array_line(std::string_view key, const Values& values, Spelling spelling) {
  std::vector<std::string> entries;
  for (const auto& value : values) entries.push_back(toml_scalar(spelling(value)));
  return entries.empty() ? "" : fmt::format("{} = [{}]\n", key, fmt::join(entries, ", "));
}

std::string toml_assignments(std::string_view table, const std::vector<Assignment>& assignments) {
  std::string text = assignments.empty() ? "" : fmt::format("\n[{}]\n", table);
  for (const auto& [name, value, place] : assignments) {
    const bool is_bare = lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == name.npos;
    text += fmt::format("{} = {}\n", is_bare ? name : toml_string(name), toml_scalar(value));
  }
  return text;
}

}  // namespace

std::string launch_file_text(const LaunchSpec& spec) {
  std::string text = fmt::format("format = {}\n", kLaunchFormat.version);
  const auto add_string = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) text += fmt::format("{} = {}\n", key, toml_string(value));
  };
  const auto add_axes = [&](std::string_view key, const auto& axes) {
    text +=
        toml_array_line(key, std::span(axes).first(spec.dimensions), [](auto size) { return fmt::to_string(size); });
  };
  add_string("file", spec.file);
  add_string("kernel", spec.kernel);
  text += toml_array_line("build_options", spec.build_options, escaped_word);
  add_string("compiler", spec.compiler);
  add_string("device", spec.device);
  text += toml_array_line("set", spec.settings, std::identity());
  if (spec.dimensions > 1) text += fmt::format("dimensions = {}\n", spec.dimensions);
  if (spec.global) add_axes("global", *spec.global);
  if (spec.local) add_axes("local", *spec.local);
  if (std::ranges::max(spec.offset) != 0) add_axes("offset", spec.offset);
  return text + toml_assignments("buffers", spec.buffers) + toml_assignments("args", spec.args);
}

LaunchSpec parse_launch_file(std::string_view text, const std::filesystem::path& path) {
  LaunchSpec spec = read_launch_table(parse_toml(text, path, kLaunchFormat), path.parent_path(), {});
  if (spec.file.empty())
    throw InputError(
        fmt::format("{}: a launch needs the key 'file', which names the kernel's source or binary", path.string()));
  return spec;
}

}  // namespace gcnsim::frontend
