#include "frontend/launch/launch_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "frontend/support/files.h"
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
    {"check", "check"},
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

std::string place_in(const std::filesystem::path& path, const toml::source_region& place) {
  return fmt::format("{}:{}", path.string(), place.begin.line);
}

[[noreturn]] void refuse_at(const std::filesystem::path& path, const toml::node& node, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", place_in(path, node.source()), cause));
}

toml::table parse_toml(std::string_view text, const std::filesystem::path& path) try {
  return toml::parse(text);
} catch (const toml::parse_error& error) {
  throw InputError(fmt::format("{}: {}", place_in(path, error.source()), error.description()));
}

void require_format(const toml::table& root, const std::filesystem::path& path, std::string_view kind, int known) {
  if (const toml::node* format = root.get("format"); format != nullptr && format->value<int>() != known)
    refuse_at(path, *format, fmt::format("this gcnsim reads {} files of format {}", kind, known));
}

class LaunchReader {
 public:
  explicit LaunchReader(std::filesystem::path path, LaunchSpec base = {})
      : path_(std::move(path)), spec_(std::move(base)) {}

  // The caller has dealt with the keys in `taken`.
  LaunchSpec read(const toml::table& root, std::initializer_list<std::string_view> taken = {}) {
    require_format(root, path_, "launch", kLaunchFileFormat);
    for (const auto& [name, node] : in_file_order(root)) {
      current_ = node;
      try {
        if (name != "format" && std::ranges::count(taken, name) == 0) read_key(find_launch_key(name), *node);
      } catch (const InputError& error) {
        refuse_at(path_, *current_, error.what());
      }
    }
    if (spec_.file.empty())
      throw InputError(
          fmt::format("{}: a launch needs the key 'file', which names the kernel's source or binary", path_.string()));
    return spec_;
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

class StudyReader {
 public:
  explicit StudyReader(std::filesystem::path path) : path_(std::move(path)) {}

  StudyFile read(const toml::table& root) {
    require_format(root, path_, "study", kStudyFileFormat);
    for (const auto& [name, node] : in_file_order(root)) {
      if (name == "launch") {
        read_launches(*node);
      } else if (name == "vary") {
        if (!node->is_table()) refuse_at(path_, *node, "vary is one table, headed [vary]");
        read_varied("", *node->as_table());
      } else if (name == "profile") {
        if (!node->is_boolean()) refuse_at(path_, *node, "profile is true or false");
        study_.profile = node->as_boolean()->get();
      } else if (name != "format") {
        const std::vector<std::string> keys{"format", "launch", "vary", "profile"};
        refuse_at(path_, *node,
                  fmt::format("unknown key '{}'{}\nA study has [[launch]] tables and a [vary] table.", name,
                              suggestion(name, keys)));
      }
    }
    if (study_.launches.empty())
      throw InputError(fmt::format(R"({}: a study needs a [[launch]] table, or launch = ["FILE"])", path_.string()));
    return study_;
  }

 private:
  void read_launches(const toml::node& node) {
    if (node.is_array()) {
      for (const toml::node& entry : *node.as_array()) read_launches(entry);
    } else if (node.is_table()) {
      read_launch_table(*node.as_table());
    } else {
      for (const std::filesystem::path& file : files_named(node))
        study_.launches.push_back({file.stem(), open_launch(file)});
    }
  }

  // Its `file` may be a launch file, which the other keys then override.
  void read_launch_table(const toml::table& table) {
    if (!table.contains("file")) {
      LaunchReader(path_, {.file = path_}).read(table, {"name"});  // to name a misspelt key
      refuse_at(path_, table, "a launch needs the key 'file', which names a source, a binary or a launch file");
    }
    for (const std::filesystem::path& file : files_named(*table.get("file"))) {
      const LaunchSpec spec = LaunchReader(path_, open_launch(file)).read(table, {"file", "name"});
      const toml::node* name = table.contains("name") ? table.get("name") : table.get("kernel");
      study_.launches.push_back({name != nullptr ? text_of(*name) : file.stem().string(), spec});
    }
  }

  // A folder stands for the launch files in it, as of a capture.
  std::vector<std::filesystem::path> files_named(const toml::node& node) const {
    if (!node.is_string()) refuse_at(path_, node, "expected the path of a file, in quotes");
    const std::filesystem::path named = path_.parent_path() / node.as_string()->get();
    if (!std::filesystem::is_directory(named)) return {named};
    std::vector<std::filesystem::path> files;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(named)) {
      if (extension_of(file) == ".toml" && !std::filesystem::equivalent(file, path_)) files.push_back(file);
    }
    if (files.empty()) refuse_at(path_, node, fmt::format("the folder {} has no launch files", named.string()));
    std::ranges::sort(files);
    return files;
  }

  void read_varied(const std::string& prefix, const toml::table& table) {
    for (const auto& [name, node] : in_file_order(table)) {
      if (node->is_table()) {
        read_varied(prefix + name + '.', *node->as_table());
        continue;
      }
      StudyFile::Varied varied{.key = prefix + name, .place = place_in(path_, node->source())};
      if (node->is_array()) {
        for (const toml::node& value : *node->as_array()) varied.values.push_back(text_of(value));
      } else {
        varied.values.push_back(text_of(*node));
      }
      study_.varied.push_back(std::move(varied));
    }
  }

  std::string text_of(const toml::node& node) const try { return option_text(node); } catch (const InputError& error) {
    refuse_at(path_, node, error.what());
  }

  std::filesystem::path path_;
  StudyFile study_;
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
  return LaunchReader(path).read(parse_toml(text, path));
}

StudyFile parse_study_file(std::string_view text, const std::filesystem::path& path) {
  return StudyReader(path).read(parse_toml(text, path));
}

}  // namespace gcnsim::frontend
