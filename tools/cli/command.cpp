#include "tools/cli/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <filesystem>
#include <sstream>

#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "isa/error.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

namespace po = boost::program_options;

po::options_description describe_options(const Command& command) {
  po::options_description all(kProseWidth);
  all.add_options()(help_option().name.c_str(), help_option().help.c_str());
  for (const OptionGroup& group : command.option_groups) {
    po::options_description described(group.title, kProseWidth);
    for (const auto& [name, value, help] : group.options) {
      if (value.empty()) {
        described.add_options()(name.c_str(), help.c_str());
      } else {
        described.add_options()(name.c_str(), po::value<std::string>()->value_name(value), help.c_str());
      }
    }
    all.add(described);
  }
  return all;
}

std::string hint_for_option(const Command& command, const std::string& typed, const std::vector<std::string>& names) {
  if ((typed == "--grid" || typed == "--block") && std::ranges::count(names, "--global") != 0)
    return "; the grid is --global and a block is --local, both in work-items";
  const std::string nearest = frontend::suggestion(typed, names);
  return nearest.empty() && command.operand == kProgramOperand ? "; put -- before a program that has options" : nearest;
}

std::vector<po::option> split_into_options(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = describe_options(command);
  // Turns off abbreviated options, since a later option with the same prefix would break scripts that use them.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& option : description.options()) names.push_back("--" + option->long_name());
    const std::string typed = error.get_option_name().substr(0, error.get_option_name().find('='));
    if (std::error_code no_file; std::filesystem::exists(typed, no_file))
      throw InputError(fmt::format("'{0}' reads as an option; for the file of that name, write ./{0}", typed));
    throw InputError(fmt::format("'{0}' has no option '{1}'{2}\n'gcnsim {0} --help' lists its options.", command.name,
                                 typed, hint_for_option(command, typed, names)));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

std::vector<std::string> Option::spellings() const {
  const std::size_t comma = name.find(',');
  if (comma == std::string::npos) return {"--" + name};
  return {"-" + name.substr(comma + 1), "--" + name.substr(0, comma)};
}

std::vector<std::string> Arguments::values(std::string_view name) const {
  std::vector<std::string> found;
  for (const Given& option : options) {
    if (option.name == name) found.push_back(option.value);
  }
  return found;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const std::vector<std::string> found = values(name);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

std::optional<int> Arguments::count(std::string_view name, int least, int most) const {
  const std::optional<std::string> text = value(name);
  if (!text) return {};
  const std::optional<int> number = frontend::parse_number<int>(*text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("--{} needs one whole number from {} to {}, not '{}'", name, least, most, *text));
  }
  return number;
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  const bool takes_program = command.operand == kProgramOperand;
  for (const po::option& option : split_into_options(command, words)) {
    if (option.position_key >= 0) {
      arguments.operands.push_back(option.value.front());
    } else if (takes_program && !arguments.operands.empty()) {
      throw InputError(fmt::format("put -- before '{}', and gcnsim's options before that", arguments.operands[0]));
    } else {
      arguments.options.push_back({option.string_key, option.value.empty() ? "true" : option.value.front()});
    }
  }
  if (arguments.has("help")) return arguments;

  const std::size_t most = frontend::split(command.operand, " ").size();
  if (arguments.operands.size() > most && !takes_program) {
    throw InputError(fmt::format("unexpected '{}' after '{}'; the usage is: gcnsim {} {} [OPTIONS]",
                                 arguments.operands[most], arguments.operands[most - 1], command.name,
                                 command.operand));
  }
  if (arguments.operands.empty() && std::isupper(command.operand.front()) != 0) {
    throw InputError(fmt::format("'{0}' needs a {1}, as in: gcnsim {0} {2}", command.name,
                                 frontend::split(command.operand, " ").front(), command.examples.front()));
  }
  return arguments;
}

std::string usage(const Command& command) {
  return command.operand == kProgramOperand ? "[OPTIONS] -- PROGRAM [ARGUMENT...]" : command.operand + " [OPTIONS]";
}

std::string help_text(const Command& command) {
  std::ostringstream text;
  text << fmt::format("Usage: gcnsim {} {}\n\n{}\nExamples:\n", command.name, usage(command),
                      paragraph(command.description));
  for (const std::string& example : command.examples) text << fmt::format("  gcnsim {} {}\n", command.name, example);
  text << "\nOptions:\n" << describe_options(command);
  return text.str();
}

}  // namespace gcnsim::tools
