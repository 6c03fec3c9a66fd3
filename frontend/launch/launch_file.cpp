#include "frontend/launch/launch_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>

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
    {"dynamic_lds", "dynamic-lds"},
    {"args", "arg", true},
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

}  // namespace

LaunchSpec parse_launch_file(std::string_view text, const std::filesystem::path& path) {
  LaunchReader reader(path);
  try {
    return reader.read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    reader.refuse(error.source(), error.description());
  }
}

}  // namespace gcnsim::frontend
