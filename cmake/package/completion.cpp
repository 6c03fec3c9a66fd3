#include <fmt/format.h>

#include "cmake/package/descriptions.h"
#include "frontend/device/device_file.h"
#include "frontend/support/installation.h"
#include "tools/cli/commands/commands.h"
#include "tools/lesson/lesson.h"
#include "tools/scaffold/plugin_project.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

using Words = std::vector<std::string>;

std::string spaced(const Words& words) { return fmt::format("{}", fmt::join(words, " ")); }

Words device_names() {
  Words names;
  for (const frontend::DeviceFile& file : frontend::built_in_devices()) names.push_back(file.device.name);
  return names;
}

// Where this or operand_choices() has nothing to offer, the shell offers files.
Words value_choices(const Option& option) {
  if (option.name == "device") return device_names();
  if (option.name == "priority") return {"low", "normal", "high"};
  Words choices;
  if (option.name == "mode") {
    choices = {"auto"};
    for (const sim::Mode mode : {sim::Mode::kTimed, sim::Mode::kSampled, sim::Mode::kFunctional})
      choices.emplace_back(mode_name(mode));
  } else if (option.name == "set") {
    for (const sim::Choice& choice : sim::choices()) choices.push_back(fmt::format("{}=", choice.key));
    for (const sim::Parameter& parameter : sim::parameters()) choices.push_back(fmt::format("{}=", parameter.key));
  }
  return choices;
}

Words operand_choices(const Command& command) {
  if (command.name == devices_command().name) return device_names();
  Words choices;
  if (command.name == plugin_command().name) {
    choices = plugin_kinds();
    choices.emplace_back("new");
  }
  if (command.name == lesson_command().name) {
    for (const Lesson& lesson : read_lessons(installed(kLessonsFolder))) choices.push_back(lesson.name);
  }
  return choices;
}

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options{help_option()};
  for (const OptionGroup& group : command.option_groups)
    options.insert(options.end(), group.options.begin(), group.options.end());
  return options;
}

std::string bash_case(const Command& command) {
  Words names;
  std::string values;
  for (const Option& option : all_options(command)) {
    names.push_back(option.spellings().back());
    if (option.value.empty()) continue;
    values +=
        fmt::format("        {}) words='{}' ;;\n", fmt::join(option.spellings(), " | "), spaced(value_choices(option)));
  }
  return fmt::format(R"(    {})
      case $previous in
{}        *) if [[ $current == -* ]]; then words='{}'; else words='{}'; fi ;;
      esac
      ;;
)",
                     command.name, values, spaced(names), spaced(operand_choices(command)));
}

// For a description, within single quotes.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (std::string_view("[]:\\").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character == '\'' ? std::string("'\\''") : std::string{character};
  }
  return escaped;
}

std::string zsh_action(const Words& choices) {
  if (choices.empty()) return "_files";
  return fmt::format("{{compadd {}-- {} || _files}}", choices.front().ends_with('=') ? "-S \"\" " : "",
                     spaced(choices));
}

// What follows -- is a command line of its own.
constexpr const char* kZshProgram = "*::program:{[[ $words[1] == -- ]] && shift words && ((CURRENT--)); _normal}";

std::string zsh_case(const Command& command) {
  std::string specifications;
  for (const Option& option : all_options(command)) {
    const std::string value =
        option.value.empty() ? "" : fmt::format(":{}:{}", zsh_escaped(option.value), zsh_action(value_choices(option)));
    for (const std::string& name : option.spellings())
      specifications += fmt::format("      '*{}[{}]{}' \\\n", name, zsh_escaped(option.help), value);
  }
  const std::string operand =
      command.operand == kProgramOperand ? kZshProgram : "*:operand:" + zsh_action(operand_choices(command));
  return fmt::format("  {})\n    _arguments -S \\\n{}      '{}'\n    ;;\n", command.name, specifications, operand);
}

}  // namespace

std::string bash_completion(std::span<const Command> commands) {
  Words names;
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(command.name);
    cases += bash_case(command);
  }
  return fmt::format(R"(# Completion of gcnsim for bash, generated from its table of commands.
_gcnsim() {{
  local current=$2 previous=$3 words=
  # What follows -- belongs to another program.
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]] || return 0
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  [[ ${{COMPREPLY[0]:-}} != *= ]] || compopt -o nospace
}}
complete -o default -F _gcnsim gcnsim
)",
                     cases, spaced(names));
}

std::string zsh_completion(std::span<const Command> commands) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries += fmt::format("  '{}:{}'\n", command.name, zsh_escaped(command.summary));
    cases += zsh_case(command);
  }
  return fmt::format(R"(#compdef gcnsim
# Completion of gcnsim for zsh, generated from its table of commands.
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     summaries, cases);
}

}  // namespace gcnsim::tools
