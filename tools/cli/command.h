#pragma once

#include <climits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::tools {

// For --help and the manual page.
inline constexpr std::string_view kPurpose =
    "finds the register budget that makes a kernel fastest on an AMD GCN GPU, and says why";
inline constexpr std::string_view kExitStatuses =
    "0 done; 2 bad usage or input; 3 the kernel faulted or hung; 1 anything else";

struct Option {
  std::string name;   // without dashes; "define,D" adds a one-letter form
  std::string value;  // what --help calls its value; empty for a switch
  std::string help;

  std::vector<std::string> spellings() const;  // "-D" and "--define"
};

// The --help option, which every command has.
inline Option help_option() { return {"help,h", "", "Show this help"}; }

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

// What followed a command's name.
struct Arguments {
  struct Given {
    std::string name;
    std::string value;  // "true" for a switch
  };

  std::vector<Given> options;  // in the order typed
  std::vector<std::string> operands;

  bool has(std::string_view name) const { return value(name).has_value(); }
  // The option's value; the last one if it was given more than once.
  std::optional<std::string> value(std::string_view name) const;
  std::vector<std::string> values(std::string_view name) const;
  // Throws InputError unless the value is a whole number from `least` to `most`.
  std::optional<int> count(std::string_view name, int least = 0, int most = INT_MAX) const;
};

// The operand that has arguments of its own.
inline constexpr const char* kProgramOperand = "PROGRAM";

struct Command {
  std::string name;
  std::string operand;  // "FILE", or "[FILE]" if it may be left out; "FILE [OTHER]" for up to two
  std::string summary;
  std::string description;
  std::vector<OptionGroup> option_groups;
  std::vector<std::string> examples;  // without the program's and the command's names
  // Returns what goes to standard output. Throws InputError or Fault.
  std::string (*run)(const Arguments&);
};

// Throws InputError for an unknown option, a missing value or the wrong number of operands.
// Every command takes --help, and then needs no operand.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);
// What follows the command's name: "FILE [OPTIONS]".
std::string usage(const Command& command);
std::string help_text(const Command& command);

}  // namespace gcnsim::tools
