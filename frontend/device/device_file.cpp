#include "frontend/device/device_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <tuple>

#include "frontend/support/built_in_file.h"
#include "frontend/support/files.h"
#include "frontend/support/place.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "frontend/support/toml_file.h"
#include "isa/error.h"

namespace gcnsim::frontend {
namespace {

constexpr TomlFormat kDeviceFormat{"device", 1};
constexpr std::string_view kRootFamily = "policies";
constexpr std::array<std::string_view, 4> kBases{"documented", "measured", "calibrated", "assumed"};
// Parameters added to format 1 after its release. They are optional, so that older complete files still load.
constexpr auto kLaterParameters = std::to_array<std::string_view>({"dies",
                                                                   "dispatch.scratch_slots",
                                                                   "simd.trap_sgprs",
                                                                   "valu.transcendental64",
                                                                   "dram.write_batch_bytes",
                                                                   "l1.tag_banks",
                                                                   "l1.row_bytes",
                                                                   "l1.dword_banks",
                                                                   "l1.link_bytes",
                                                                   "tlb.entries",
                                                                   "tlb.page_kib",
                                                                   "tlb.miss_latency",
                                                                   "l2.hashed_sets",
                                                                   "l3.mib",
                                                                   "l3.ways",
                                                                   "l3.gb_per_s",
                                                                   "l3.latency_ns",
                                                                   "dram.refresh_ns",
                                                                   "dram.refresh_interval_ns",
                                                                   "host_link.read_latency_ns",
                                                                   "matrix.pass_cycles",
                                                                   "matrix.issue_cycles",
                                                                   "matrix.sparse_issue_cycles"});

constexpr auto kCards = std::to_array<BuiltInFile>({
#include "device_cards.inc"
});
constexpr auto kFamilies = std::to_array<BuiltInFile>({
#include "device_families.inc"
});

std::string* text_setting(DeviceFile& file, std::string_view key) {
  if (key == "name") return &file.device.name;
  if (key == "description") return &file.description;
  if (key == "checked_against") return &file.checked_against;
  return key == "chip" ? &file.chip : nullptr;
}

const sim::Choice* find_choice(std::string_view key) {
  const auto choices = sim::choices();
  const auto found = std::ranges::find(choices, key, &sim::Choice::key);
  return found != choices.end() ? &*found : nullptr;
}

// Normalises a name, so that "Vega 20" and "R9_Nano" match "vega20" and "r9-nano".
std::string folded_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  return plain;
}

void choose(sim::Device& device, const sim::Choice& choice, std::string_view name) {
  const std::vector<std::string> names = choice.names();
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, folded_name(name), folded_name);
  if (found == names.end()) {
    throw InputError(fmt::format("unknown {} '{}'{}\nThe choices are {}, and those of any --plugin", choice.key, name,
                                 suggestion(name, names), fmt::join(names, ", ")));
  }
  device.*choice.field = *found;
}

const sim::Parameter& find_parameter(std::string_view key) {
  const auto parameters = sim::parameters();
  const auto found = std::ranges::find(parameters, key, &sim::Parameter::key);
  if (found != parameters.end()) return *found;
  std::vector<std::string> keys = device_keys();
  keys.insert(keys.end(), {"name", "chip", "description", "checked_against"});
  throw InputError(fmt::format("unknown device parameter '{}'{}", key, suggestion(key, keys)));
}

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const isa::Target& target : isa::targets()) names.emplace_back(target.name);
  return names;
}

void set_number(DeviceFile& file, std::string_view key, double value, std::string source) {
  find_parameter(key).set(file.device, value);
  file.sources.insert_or_assign(std::string(key), std::move(source));
}

// Returns false if the key does not take text.
bool set_text(DeviceFile& file, std::string_view key, std::string_view value) {
  if (key == "target") {
    file.device.target = isa::find_target(lower_case(value));
    if (file.device.target == nullptr)
      throw InputError(fmt::format("'{}' is not a GCN or CDNA target (gfx600 to gfx942){}", value,
                                   suggestion(value, target_names())));
    return true;
  }
  if (const sim::Choice* choice = find_choice(key)) {
    choose(file.device, *choice, value);
    return true;
  }
  std::string* text = text_setting(file, key);
  if (text != nullptr) *text = value;
  return text != nullptr;
}

// A value, or a table of the value and its source: { value = 64, documented = "a manual" }.
void set_from_node(DeviceFile& file, const std::string& key, const toml::node& node) {
  const toml::node* value = &node;
  std::string source = "from the device file";
  if (const toml::table* sourced = node.as_table()) {
    for (const auto& [basis, text] : *sourced) {
      if (basis == "value") {
        value = &text;
      } else if (std::ranges::count(kBases, basis.str()) != 0 && text.is_string()) {
        source = fmt::format("{}: {}", basis.str(), text.as_string()->get());
      } else {
        throw InputError(
            fmt::format("beside its value, {} takes a text under one of {}", key, fmt::join(kBases, ", ")));
      }
    }
  }
  if (value->is_string() && set_text(file, key, value->as_string()->get())) return;
  if (key == "target" || find_choice(key) != nullptr || text_setting(file, key) != nullptr)
    throw InputError(fmt::format("{} takes a text in quotes", key));
  if (!value->is_number()) throw InputError(fmt::format("{} takes a number ({})", key, find_parameter(key).unit));
  set_number(file, key, value->is_integer() ? static_cast<double>(value->as_integer()->get()) : value->value_or(0.0),
             source);
}

void set_from_table(DeviceFile& file, const toml::table& table, const std::string& prefix) {
  for (const TomlEntry& entry : in_file_order(table)) {
    const std::string key = prefix + entry.key;
    const toml::node& node = *entry.node;
    if (key == "format" || key == "base") continue;
    if (const toml::table* section = node.as_table(); section != nullptr && !section->contains("value")) {
      set_from_table(file, *section, key + ".");
    } else {
      at_place(place_of(node), [&] { set_from_node(file, key, node); });
    }
  }
}

DeviceFile base_device(std::string_view name);

DeviceFile parse_device(std::string_view text, std::string_view origin, std::string_view default_name) {
  const toml::table table = parse_toml(text, origin, kDeviceFormat);
  DeviceFile file;
  if (const toml::node* base = table.get("base")) {
    if (!base->is_string() || extension_of(base->as_string()->get()) == ".toml")
      refuse_at(*base, "base takes the name of a built-in device, in quotes");
    file = at_place(place_of(*base), [&] { return base_device(base->as_string()->get()); });
  } else if (origin != kRootFamily) {
    file = base_device(kRootFamily);
  }
  file.device.name = default_name;
  file.checked_against.clear();
  set_from_table(file, table, "");
  return file;
}

DeviceFile built_in_device(std::string_view name) {
  const std::string wanted = folded_name(name);
  for (const BuiltInFile& card : kCards) {
    if (folded_name(card.name) == wanted) return parse_device(card.text, card.name, card.name);
  }
  std::vector<DeviceFile> cards = built_in_devices();
  std::vector<std::string> names;
  const DeviceFile* largest = nullptr;
  for (const DeviceFile& card : cards) {
    const bool is_named = folded_name(card.chip) == wanted || card.device.target->name == wanted;
    if (is_named && (largest == nullptr || card.device.cus > largest->device.cus)) largest = &card;
    names.push_back(card.device.name);
  }
  if (largest != nullptr) return *largest;
  if (const isa::Target* target = isa::find_target(wanted)) {
    DeviceFile nearest = *std::ranges::find(cards, target->generation,
                                            [](const DeviceFile& card) { return card.device.target->generation; });
    nearest.description = fmt::format("{} with the parameters of the {}", target->name, nearest.description);
    nearest.device.name = target->name;
    nearest.checked_against.clear();
    nearest.device.target = target;
    return nearest;
  }
  std::vector<std::string> accepted = names;
  for (const DeviceFile& card : cards) accepted.push_back(card.chip);
  std::ranges::copy(target_names(), std::back_inserter(accepted));
  throw InputError(
      fmt::format("unknown device '{}'{}\nThe devices are {}; a chip, a GCN target or a .toml file will also do", name,
                  suggestion(name, accepted), fmt::join(names, ", ")));
}

DeviceFile base_device(std::string_view name) {
  const auto* family = std::ranges::find(kFamilies, folded_name(name), &BuiltInFile::name);
  return family != kFamilies.end() ? parse_device(family->text, family->name, family->name) : built_in_device(name);
}

void take_later_parameters_from_target(DeviceFile& file) {
  const DeviceFile card = built_in_device(file.device.target->name);
  for (const std::string_view key : kLaterParameters) {
    if (!file.sources.contains(key))
      set_number(file, key, find_parameter(key).get(card.device), card.sources.find(key)->second);
  }
}

DeviceFile read_device(const std::filesystem::path& path) {
  DeviceFile file = parse_device(read_text_file(path, kMaxTomlBytes), path.string(), path.stem().string());
  std::vector<std::string_view> missing;
  if (file.device.target == nullptr) {
    missing.emplace_back("target");
  } else {
    take_later_parameters_from_target(file);
  }
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (!parameter.is_declared() && !file.sources.contains(parameter.key)) missing.push_back(parameter.key);
  }
  if (missing.empty()) return file;
  throw InputError(fmt::format(
      "{}: {} is missing{}; add base = \"{}\" to take what the file leaves out from that device", path.string(),
      missing.front(), missing.size() > 1 ? fmt::format(", with {} more", missing.size() - 1) : "", kDefaultDevice));
}

void apply_setting(DeviceFile& file, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) throw InputError(fmt::format("--set takes KEY=VALUE, not '{}'", setting));
  const std::string key = lower_case(trimmed(setting.substr(0, equals)));
  const std::string_view value = trimmed(setting.substr(equals + 1));
  if (set_text(file, key, value)) return;
  const std::string_view unit = find_parameter(key).unit;
  const std::optional<double> number = parse_number<double>(value);
  if (!number) throw InputError(fmt::format("{} takes a number ({}), not '{}'", key, unit, value));
  set_number(file, key, *number, "from --set");
}

// "l1.kib" is "kib" in the section "l1".
std::pair<std::string_view, std::string_view> split_key(std::string_view key) {
  const std::size_t dot = key.find('.');
  return {dot == std::string_view::npos ? "" : key.substr(0, dot), key.substr(dot + 1)};
}

std::string as_comment(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  return line;
}

std::string choices_in(std::string_view wanted_section, const sim::Device& device) {
  std::string text;
  for (const sim::Choice& choice : sim::choices()) {
    const auto [section, name] = split_key(choice.key);
    if (section != wanted_section) continue;
    text += fmt::format("# {} [{}]\n{} = {}\n", choice.meaning, fmt::join(choice.names(), ", "), name,
                        toml_string(device.*choice.field));
  }
  return text;
}

std::string parameters_in(std::string_view wanted_section, const DeviceFile& file) {
  std::string text;
  for (const sim::Parameter& parameter : sim::parameters()) {
    const auto [section, name] = split_key(parameter.key);
    if (section != wanted_section) continue;
    const auto given = file.sources.find(parameter.key);
    text += fmt::format("# {} [{}]\n{} = {}  # {}\n", as_comment(parameter.meaning), as_comment(parameter.unit), name,
                        parameter.get(file.device),
                        given != file.sources.end() ? as_comment(given->second) : "the plug-in's default");
  }
  return text;
}

}  // namespace

std::vector<DeviceFile> built_in_devices() {
  std::vector<DeviceFile> cards;
  cards.reserve(kCards.size());
  for (const BuiltInFile& card : kCards) cards.push_back(parse_device(card.text, card.name, card.name));
  std::ranges::sort(cards, {},
                    [](const DeviceFile& card) { return std::tie(card.device.target->name, card.device.name); });
  return cards;
}

DeviceFile load_device(std::string_view name, std::span<const std::string> settings) {
  DeviceFile file = extension_of(name) == ".toml" ? read_device(name) : built_in_device(name);
  for (const std::string& setting : settings) apply_setting(file, setting);
  at_place(name, [&] { sim::validate(file.device); });
  return file;
}

sim::Device with_settings(sim::Device device, std::span<const std::string> settings) {
  DeviceFile file{.device = std::move(device)};
  for (const std::string& setting : settings) apply_setting(file, setting);
  return std::move(file.device);
}

void check_device_setting(std::string_view setting) {
  DeviceFile blank;
  apply_setting(blank, setting);
}

std::vector<std::string> device_keys() {
  std::vector<std::string> keys{"target"};
  for (const sim::Choice& choice : sim::choices()) keys.emplace_back(choice.key);
  for (const sim::Parameter& parameter : sim::parameters()) keys.emplace_back(parameter.key);
  return keys;
}

std::string to_toml(const DeviceFile& file) {
  const sim::Device& device = file.device;
  std::string text =
      fmt::format("format = {}\nname = {}\nchip = {}\ndescription = {}\nchecked_against = {}\ntarget = {}\n",
                  kDeviceFormat.version, toml_string(device.name), toml_string(file.chip),
                  toml_string(file.description), toml_string(file.checked_against), toml_string(device.target->name));
  std::vector<std::string_view> sections{""};
  for (const sim::Parameter& parameter : sim::parameters()) {
    const std::string_view section = split_key(parameter.key).first;
    if (std::ranges::count(sections, section) == 0) sections.push_back(section);
  }
  for (const std::string_view section : sections) {
    if (!section.empty()) text += fmt::format("\n[{}]\n", section);
    text += choices_in(section, device) + parameters_in(section, file);
  }
  return text;
}

}  // namespace gcnsim::frontend
