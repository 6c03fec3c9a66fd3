#include "frontend/launch/launch_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"

namespace gcnsim::frontend {

namespace {

// A key is an option under another name, so that both are checked by the same code.
struct LaunchKey {
  std::string_view key;
  std::string_view option;
  bool repeats = false;  // each entry of a table or array is one use of the option
};

constexpr auto kLaunchKeys = std::to_array<LaunchKey>({
    {"file", "file"},
    {"kernel", "kernel"},
    {"global", "global"},
    {"local", "local"},
    {"offset", "offset"},
    {"dimensions", "dimensions"},
    {"dynamic_lds", "dynamic-lds"},
    {"args", "arg", true},
    {"buffers", "buffer", true},
    {"dumps", "dump", true},
    {"defines", "define", true},
    {"includes", "include", true},
    {"build_options", "build-options", true},
    {"compiler", "compiler"},
    {"device", "device"},
    {"set", "set", true},
    {"vgprs", "vgprs"},
    {"sgprs", "sgprs"},
    {"reserve_vgprs", "reserve-vgprs"},
    {"mode", "mode"},
    {"max_cycles", "max-cycles"},
    {"warm", "warm"},
});

const LaunchKey& find_launch_key(std::string_view name) {
  std::vector<std::string> names{"format"};
  for (const LaunchKey& known : kLaunchKeys) {
    if (name == known.key || name == known.option) return known;
    names.emplace_back(known.key);
  }
  throw InputError(fmt::format("unknown key '{}'{}", name, suggestion(name, names)));
}

// As it would be typed on the command line.
std::string option_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{:#}", real->get());
  if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
  if (!node.is_array()) throw InputError("expected a number, a string or an array here");
  std::vector<std::string> parts;
  for (const toml::node& part : *node.as_array()) parts.push_back(option_text(part));
  return fmt::to_string(fmt::join(parts, ","));
}

using LaunchEntry = std::pair<std::string, const toml::node*>;

// Order matters to code that declares no parameters.
std::vector<LaunchEntry> in_file_order(const toml::table& table) {
  std::vector<LaunchEntry> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::sort(entries, {}, [](const LaunchEntry& entry) {
    return std::pair(entry.second->source().begin.line, entry.second->source().begin.column);
  });
  return entries;
}

class LaunchReader {
 public:
  explicit LaunchReader(std::filesystem::path path) : path_(std::move(path)) {}

  LaunchSpec read(const toml::table& root) {
    if (const toml::node* format = root.get("format"); format != nullptr && format->value<int>() != kLaunchFileFormat)
      refuse(format->source(), fmt::format("this gcnsim reads launch files of format {}", kLaunchFileFormat));
    for (const auto& [name, node] : in_file_order(root)) {
      current_ = node;
      try {
        if (name != "format") read_key(find_launch_key(name), *node);
      } catch (const InputError& error) {
        refuse(current_->source(), error.what());
      }
    }
    if (spec_.file.empty())
      throw InputError(
          fmt::format("{}: a launch needs the key 'file', which names the kernel's source or binary", path_.string()));
    return spec_;
  }

  [[noreturn]] void refuse(const toml::source_region& place, std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", path_.string(), place.begin.line, cause));
  }

 private:
  void read_key(const LaunchKey& key, const toml::node& node) {
    if (key.repeats && node.is_table()) {
      read_assignments(key, "", *node.as_table());
    } else if (key.repeats && node.is_array()) {
      for (const toml::node& entry : *node.as_array()) apply(key, "", entry);
    } else {
      apply(key, "", node);
    }
  }

  // TOML reads `simd.vgprs = 512` as a table within a table.
  void read_assignments(const LaunchKey& key, const std::string& prefix, const toml::table& table) {
    for (const auto& [name, node] : in_file_order(table)) {
      if (node->is_table())
        read_assignments(key, prefix + name + '.', *node->as_table());
      else
        apply(key, prefix + name + '=', *node);
    }
  }

  void apply(const LaunchKey& key, const std::string& prefix, const toml::node& node) {
    current_ = &node;
    set_option(spec_, key.option, prefix + option_text(node), path_.parent_path());
  }

  std::filesystem::path path_;
  LaunchSpec spec_;
  const toml::node* current_ = nullptr;
};

std::string toml_string(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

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
  for (const auto& [name, value] : assignments) {
    const bool is_bare = lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == name.npos;
    text += fmt::format("{} = {}\n", is_bare ? name : toml_string(name), toml_scalar(value));
  }
  return text;
}

}  // namespace

std::string launch_file_text(const LaunchSpec& spec) {
  std::string text = fmt::format("format = {}\n", kLaunchFileFormat);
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
  LaunchReader reader(path);
  try {
    return reader.read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    reader.refuse(error.source(), error.description());
  }
}

}  // namespace gcnsim::frontend
