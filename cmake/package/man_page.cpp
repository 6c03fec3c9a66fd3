#include <fmt/format.h>

#include "cmake/package/descriptions.h"

namespace gcnsim::tools {
namespace {

// One line that roff prints as it is, so that commands can be pasted from the page.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '\n':
        escaped += ' ';
        break;
      default:
        escaped += character;
    }
  }
  return escaped;
}

std::string option_entry(const Option& option) {
  const std::string names = fmt::format("{}", fmt::join(option.spellings(), ", "));
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(names), roff(option.value), roff(option.help));
}

std::string command_section(const Command& command) {
  std::string section = fmt::format(".SH gcnsim {}\n\\fBgcnsim {}\\fR {}\n.PP\n{}\n.PP\n.RS\n", roff(command.name),
                                    roff(command.name), roff(usage(command)), roff(command.description));
  for (const std::string& example : command.examples)
    section += roff(fmt::format("gcnsim {} {}", command.name, example)) + "\n.br\n";
  section += ".RE\n";
  for (const OptionGroup& group : command.option_groups) {
    section += fmt::format(".SS {}\n", roff(group.title));
    for (const Option& option : group.options) section += option_entry(option);
  }
  return section;
}

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string summaries;
  std::string sections;
  for (const Command& command : commands) {
    summaries +=
        fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(command.name), roff(command.operand), roff(command.summary));
    sections += command_section(command);
  }
  return fmt::format(R"(.TH GCNSIM 1 "" "gcnsim {}" "User Commands"
.nh
.ad l
.SH NAME
gcnsim \- {}
.SH SYNOPSIS
\fBgcnsim\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.br
\fBgcnsim\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBgcnsim \-\-version\fR
.SH COMMANDS
{}{}.SH EXIT STATUS
{}.
.SH ENVIRONMENT
.TP
.B GCNSIM_CACHE_DIR
Where compiled kernels are kept. The default is $XDG_CACHE_HOME/gcnsim, or \(ti/.cache/gcnsim.
.SH FILES
These lie under the install prefix, such as /usr.
.TP
.I share/gcnsim/workloads
Kernels with their launch files, lessons and example studies.
.TP
.I share/gcnsim/examples
A project that adds a scheduling policy.
.TP
.I share/doc/gcnsim
The manual.
)",
                     GCNSIM_VERSION, kPurpose, summaries, sections, kExitStatuses);
}

}  // namespace gcnsim::tools
