#include <fmt/core.h>

#include "tools/cli/commands/commands.h"
#include "tools/cli/launch_options.h"
#include "tools/views/json.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

std::string disassemble_kernel(const Arguments& arguments) {
  if (arguments.has("plain") && arguments.has("json")) throw InputError("choose one of --plain and --json");
  const frontend::ParsedLaunch spec = read_launch(arguments);
  const sim::Device device = frontend::launch_device(spec);
  const Listing listing = list_kernel(single_build(spec.single(), device));
  if (arguments.has("plain")) return plain_code_text(listing);
  if (arguments.has("json")) return listing_json(listing);
  return code_summary_text(listing, device) + '\n' + annotated_code_text(listing);
}

}  // namespace

Command disasm_command() {
  OptionGroup budgets = budget_options();
  std::erase_if(budgets.options, [](const Option& option) { return option.name == "reserve-vgprs"; });
  return {
      .name = "disasm",
      .operand = "FILE",
      .summary = "Show a kernel's code with source lines and live registers",
      .description = fmt::format("Shows the machine code of a kernel and the functions that it calls, with each "
                                 "instruction's offset, source line and live VGPRs and SGPRs. {}",
                                 kFileHelp),
      .option_groups = {kernel_options(),
                        budgets,
                        device_options(),
                        {"Output", {{"plain", "", "One instruction a line, as llvm-mc accepts it"}, json_option()}}},
      .examples = {"gemm.cl --vgprs 64", "gemm.cl --device hd7970 --plain"},
      .run = disassemble_kernel};
}

}  // namespace gcnsim::tools
