#include "frontend/options/launch_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "frontend/device/device_file.h"
#include "frontend/options/launch_file.h"
#include "frontend/support/place.h"

namespace gcnsim::frontend {

namespace {

// Each key of a launch file maps to a command-line option, so that the same code checks both.
struct LaunchKey {
  std::string_view key;
  std::string_view option;
  bool repeats = false;  // each entry of a table or array is one use of the option
};

constexpr auto kLaunchKeys = std::to_array<LaunchKey>({
    {"file", "file"},
    {"source", "source"},
    {"kernel", "kernel"},
    {"global", "global"},
    {"local", "local"},
    {"offset", "offset"},
    {"dimensions", "dimensions"},
    {"dynamic_lds", "dynamic-lds"},
    {"code_address", "code-address"},
    {"heap", "heap"},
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
    {"rewrite", "rewrite"},
    {"mode", "mode"},
    {"max_cycles", "max-cycles"},
    {"warm", "warm"},
    {"check", "check"},
    {"priority", "priority"},
    {"cu_mask", "cu-mask"},
    {"with", "with", true},
});

const LaunchKey& find_launch_key(std::string_view key) {
  std::vector<std::string> names{"format"};
  for (const LaunchKey& known : kLaunchKeys) {
    if (key == known.key || key == known.option) return known;
    names.emplace_back(known.key);
  }
  throw InputError(unknown_key(key, names));
}

void read_launch_key(ParsedLaunch& spec, const TomlEntry& entry, const std::filesystem::path& directory) {
  const LaunchKey& key = *at_place(place_of(*entry.node), [&] { return &find_launch_key(entry.key); });
  const auto apply = [&](const std::string& prefix, const toml::node& node) {
    const std::string value = prefix + option_text(node);
    const std::string place = place_of(node);
    at_place(place, [&] {
      set_option(spec, key.option, value, directory, place);
      if (key.option == "set") check_device_setting(value);
    });
  };
  if (key.repeats && entry.node->is_table()) {
    for (const auto& [name, node] : dotted_entries(*entry.node->as_table())) apply(name + '=', *node);
  } else if (key.repeats && entry.node->is_array()) {
    for (const toml::node& element : *entry.node->as_array()) apply("", element);
  } else {
    apply("", *entry.node);
  }
}

}  // namespace

std::string_view option_of_key(std::string_view key) { return find_launch_key(key).option; }

ParsedLaunch read_launch_table(const toml::table& table, const std::filesystem::path& directory, ParsedLaunch spec,
                               std::initializer_list<std::string_view> taken) {
  // Order matters to code that declares no parameters.
  for (const TomlEntry& entry : in_file_order(table))
    if (entry.key != "format" && std::ranges::count(taken, entry.key) == 0) read_launch_key(spec, entry, directory);
  return spec;
}

std::string option_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{:#}", real->get());
  if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
  if (!node.is_array()) refuse_at(node, "expected a number, a string or an array here");
  std::vector<std::string> parts;
  for (const toml::node& part : *node.as_array()) parts.push_back(option_text(part));
  return fmt::to_string(fmt::join(parts, ","));
}

}  // namespace gcnsim::frontend
