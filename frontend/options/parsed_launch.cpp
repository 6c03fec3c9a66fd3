#include "frontend/options/parsed_launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "frontend/arguments/assignments.h"
#include "frontend/arguments/literals.h"
#include "frontend/arguments/placement.h"
#include "frontend/compiler/option_words.h"
#include "frontend/options/launch_file.h"
#include "frontend/options/launch_names.h"
#include "frontend/options/sharing.h"
#include "frontend/support/expression.h"
#include "frontend/support/files.h"
#include "frontend/support/limits.h"
#include "frontend/support/place.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"

namespace gcnsim::frontend {

namespace {

template <typename Count>
Count parse_count(std::string_view text, Count least, Count most) {
  const std::optional<Count> count = parse_number<Count>(trimmed(text));
  if (!count || *count < least || *count > most)
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  return *count;
}

std::vector<std::string_view> split_axes(std::string_view text) {
  std::vector<std::string_view> axes = split(text, ",xX");
  // Refuses hexadecimal, whose 'x' would be read as a separator between axes.
  if (lower_case(trimmed(text)).starts_with("0x"))
    throw InputError(fmt::format("'{}' looks hexadecimal; write it in decimal, with commas between axes", text));
  require_no_grouped_thousands(text, axes, "axes");
  if (axes.size() > 3) throw InputError(fmt::format("'{}' has more than three dimensions", text));
  return axes;
}

sim::Dim3 parse_grid(std::string_view text) {
  const sim::Dim3 global = parse_dimensions(text);
  require_grid_within_limit(global);
  return global;
}

std::array<std::uint64_t, 3> parse_grid_offset(std::string_view text) {
  std::array<std::uint64_t, 3> offset{};
  std::ranges::transform(split_axes(text), offset.begin(), [](std::string_view first) {
    return parse_count<std::uint64_t>(first, 0, std::numeric_limits<std::uint64_t>::max());
  });
  return offset;
}

std::vector<int> parse_register_list(std::string_view text) {
  constexpr int kMaxRegisters = 16384;  // the largest register file of a device
  std::vector<int> counts;
  for (const std::string_view count : split(text, ",")) counts.push_back(parse_count(count, 1, kMaxRegisters));
  return counts;
}

Assignment parse_assignment(std::string_view text, std::string_view place) {
  const std::size_t equals = text.find('=');
  const Assignment assignment{std::string(trimmed(text.substr(0, equals))),
                              std::string(trimmed(text_after(text, "=", ""))), std::string(place)};
  if (assignment.name.empty() || assignment.value.empty())
    throw InputError(fmt::format("'{}' is not NAME=VALUE", text));
  return assignment;
}

bool has_assignment(std::string text) {
  for (const char* comparison : {"==", "!=", "<=", ">="}) text = replaced(std::move(text), comparison, "");
  return contains(text, "=");
}

std::optional<sim::Mode> parse_mode(std::string_view text) {
  const std::string mode = lower_case(text);
  if (mode == "timed") return sim::Mode::kTimed;
  if (mode == "sampled") return sim::Mode::kSampled;
  if (mode == "functional") return sim::Mode::kFunctional;
  if (mode == "auto") return std::nullopt;
  const std::vector<std::string> modes{"timed", "sampled", "functional", "auto"};
  throw InputError(fmt::format("'{}' is not one of {}{}", text, fmt::join(modes, ", "), suggestion(text, modes)));
}

bool parse_switch(std::string_view text) {
  if (text != "true" && text != "false") throw InputError(fmt::format("'{}' is neither true nor false", text));
  return text == "true";
}

std::optional<int> single_count(const std::vector<int>& counts, std::string_view option) {
  if (counts.size() > 1)
    throw InputError(fmt::format("--{} takes one number here; 'gcnsim sweep' takes a list", option));
  return counts.empty() ? std::nullopt : std::optional(counts.front());
}

void set_plain_size(LaunchSpec& launch, std::string_view option, std::string_view value) {
  if (option == "global") launch.global = parse_grid(value);
  if (option == "local") launch.local = parse_dimensions(value);
  if (option == "offset") launch.offset = parse_grid_offset(value);
  if (option == "dynamic-lds") launch.dynamic_lds_bytes = parse_count(value, 0, kMaxLdsRequestBytes);
}

// A size that names anything waits until all the options are known.
void set_size(LaunchSpec& launch, std::string_view option, std::string_view value, std::string_view place) {
  std::erase_if(launch.expressions, [&](const Assignment& earlier) { return earlier.name == option; });
  if (option == "global") launch.global_has_commas = is_plain_size(value) && contains(value, ",");
  if (is_plain_size(value)) return set_plain_size(launch, option, value);
  if (std::ranges::all_of(split_terms(value), [](std::string_view term) { return Expression(term).names().empty(); })) {
    const Request nothing;
    return set_plain_size(launch, option, LaunchNames(nothing).evaluated_sizes(value));
  }
  launch.expressions.push_back({std::string(option), std::string(value), std::string(place)});
}

void set_group_axis(LaunchSpec& launch, char letter, std::string_view value, std::string_view place) {
  if (is_plain_size(value)) parse_count<std::uint32_t>(value, 1, std::numeric_limits<std::uint32_t>::max());
  std::vector<std::string> axes = axis_texts(launch, "local");
  if (axes.empty()) axes.assign(3, "1");
  axes[letter - 'x'] = value;
  const bool is_plain = std::ranges::all_of(axes, is_plain_size);
  set_size(launch, "local", fmt::to_string(fmt::join(axes, is_plain ? "x" : ",")), place);
}

void apply_option(ParsedLaunch& spec, std::string_view option, std::string_view value,
                  const std::filesystem::path& directory, std::string_view place) {
  if (value.find('\0') != value.npos) throw InputError("no value can hold a zero byte");
  const auto located_if = [&](bool is_path, std::string_view text) {
    return is_path ? (directory / text).string() : std::string(text);
  };
  if (option == "file") {
    spec.compile.file = directory / value;
    spec.compile.stands_for.clear();
  } else if (option == "source") {
    if (spec.compile.file.empty()) throw InputError("it takes the place of a binary, which 'file' must name first");
    if (spec.compile.stands_for.empty()) spec.compile.stands_for = spec.compile.file;
    spec.compile.file = directory / value;
  } else if (option == "code-address") {
    spec.launch.code_address = parse_count<std::uint64_t>(value, 1, UINT64_MAX);
  } else if (option == "heap") {
    spec.launch.heap = directory / value;
  } else if (option == "kernel") {
    spec.compile.kernel = value;
  } else if (option == "global" || option == "local" || option == "offset" || option == "dynamic-lds") {
    set_size(spec.launch, option, value, place);
  } else if (option == "local.x" || option == "local.y" || option == "local.z") {
    set_group_axis(spec.launch, option.back(), value, place);
  } else if (option == "dimensions") {
    spec.launch.dimensions = parse_count(value, 1, 3);
  } else if (option == "arg" || option == "buffer" || option == "dump") {
    Assignment assignment = parse_assignment(value, place);
    const bool is_file = option == "dump" || named_file(assignment.value);
    if (!is_file && contains(assignment.value, ",") && has_assignment(assignment.value))
      throw InputError(fmt::format("'{}' holds several values; give each one separately", value));
    assignment.value = located_if(is_file, assignment.value);
    (option == "arg" ? spec.launch.args : option == "buffer" ? spec.launch.buffers : spec.dumps).push_back(assignment);
  } else if (option == "define") {
    if (value.empty()) throw InputError("a macro needs a name");
    // Removes an earlier definition of the macro, since the compiler would warn of a redefinition.
    std::erase_if(spec.compile.defines,
                  [&](const std::string& old) { return split(old, "=")[0] == split(value, "=")[0]; });
    spec.compile.defines.emplace_back(value);
  } else if (option == "include") {
    spec.compile.includes.push_back(directory / value);
  } else if (option == "build-options") {
    std::ranges::move(split_build_options(value), std::back_inserter(spec.compile.build_options));
  } else if (option == "compiler") {
    spec.compile.compiler = located_if(contains(value, "/"), value);
  } else if (option == "device") {
    spec.run.device = located_if(extension_of(value) == ".toml", value);
    spec.run.device_place = place;
  } else if (option == "set") {
    spec.run.settings.emplace_back(value);
  } else if (option == "vgprs") {
    spec.registers.vgprs = parse_register_list(value);
  } else if (option == "sgprs") {
    spec.registers.sgprs = parse_register_list(value);
  } else if (option == "reserve-vgprs") {
    spec.registers.reserve_vgprs = parse_register_list(value);
  } else if (option == "rewrite") {
    spec.compile.budget.by_rewriting = parse_switch(value);
  } else if (option == "mode") {
    spec.run.mode = parse_mode(value);
  } else if (option == "max-cycles") {
    spec.run.max_cycles = parse_count<std::int64_t>(value, 1, std::numeric_limits<std::int64_t>::max() / 2);
  } else if (option == "warm") {
    spec.run.warm = parse_switch(value);
  } else if (option == "check") {
    spec.run.check = parse_switch(value);
  } else if (option == "priority") {
    spec.run.priority = parse_priority(value);
  } else if (option == "cu-mask") {
    spec.run.cus = parse_cu_mask(value);
  } else if (option == "with") {
    spec.run.with.push_back(std::make_shared<const Request>(parse_companion(value, directory)));
  } else {
    throw InputError("a launch has no such option");
  }
}

}  // namespace

ParsedLaunch open_launch(const std::filesystem::path& file) {
  return extension_of(file) == ".toml" ? parse_launch_file(read_text_file(file, kMaxLaunchFileBytes), file)
                                       : ParsedLaunch{{{.file = file}}};
}

void set_option(ParsedLaunch& spec, std::string_view option, std::string_view value,
                const std::filesystem::path& directory, std::string_view place) {
  at_place(option, [&] { apply_option(spec, option, value, directory, place); });
}

Request ParsedLaunch::single() const {
  Request request{compile, launch, run};
  request.compile.budget = {single_count(registers.vgprs, "vgprs"), single_count(registers.sgprs, "sgprs"),
                            compile.budget.by_rewriting};
  request.run.reserve_vgprs = single_count(registers.reserve_vgprs, "reserve-vgprs");
  return evaluated(std::move(request));
}

Request evaluated(Request request) {
  LaunchNames names(request);
  LaunchSpec launch = request.launch;
  for (const Assignment& size : std::exchange(launch.expressions, {})) {
    at_place(with_place(size.place, (size.place.empty() ? "--" : "") + size.name + ' ' + size.value),
             [&] { set_plain_size(launch, size.name, names.evaluated_sizes(size.value)); });
  }
  for (std::vector<Assignment>* assignments : {&launch.args, &launch.buffers})
    for (Assignment& given : *assignments)
      given.value = explaining(given, [&] { return names.evaluated_value(given.value); });
  request.launch = std::move(launch);
  for (std::shared_ptr<const Request>& other : request.run.with)
    if (!other->launch.expressions.empty()) other = std::make_shared<const Request>(evaluated(*other));
  return request;
}

bool is_too_large(const sim::Dim3& global) {
  return 1.0 * global[0] * global[1] * global[2] > std::exp2(kGridItemsExponent);
}

void require_grid_within_limit(const sim::Dim3& global) {
  if (is_too_large(global))
    throw InputError(fmt::format("the grid is larger than the limit of 2^{} work-items", kGridItemsExponent));
}

sim::Dim3 parse_dimensions(std::string_view text) {
  sim::Dim3 dimensions{1, 1, 1};
  std::ranges::transform(split_axes(text), dimensions.begin(), [](std::string_view size) {
    return parse_count<std::uint32_t>(size, 1, std::numeric_limits<std::uint32_t>::max());
  });
  return dimensions;
}

}  // namespace gcnsim::frontend
