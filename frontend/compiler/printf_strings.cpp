#include "frontend/compiler/printf_strings.h"

#include <fmt/core.h>

#include <set>

#include "frontend/compiler/ir_text.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The definition of a longer copy of the literal; empty if it needs none.
std::string padded_literal(std::string_view definition) {
  const int bytes = parse_number<int>(text_after(definition, "constant [", " ")).value_or(0);
  std::string_view text = text_after(definition, " x i8] c\"", "\"");
  constexpr std::string_view kTerminator = "\\00";
  if (bytes % 4 != 1 || !text.ends_with(kTerminator)) return {};
  text.remove_suffix(kTerminator.size());
  return fmt::format(R"(private addrspace(4) constant [{} x i8] c"{}\{:02X}\00")", bytes + 1, text,
                     int{kPrintfStringPadding});
}

}  // namespace

std::string with_padded_printf_strings(std::string ir) {
  constexpr std::string_view kCall = "...) @printf(";
  if (!contains(ir, kCall)) return ir;
  const std::string original = ir;
  const IrText text(original);
  std::set<std::string> padded;
  for (std::size_t call = 0; (call = ir.find(kCall, call)) != ir.npos; ++call) {
    // The first argument is the format.
    for (std::size_t at = ir.find_first_of(",\n", call); (at = ir.find_first_of("@\n", at)) != ir.npos && ir[at] == '@';
         ++at) {
      const std::string name = ir.substr(at, ir.find_first_of(",)", at) - at);
      if (padded_literal(text.node(name)).empty()) continue;
      ir.insert(at + name.size(), ".padded");
      padded.insert(name);
    }
  }
  for (const std::string& name : padded) {
    // The order of its uses no longer matches their number.
    if (const std::size_t order = ir.find(fmt::format("uselistorder ptr addrspace(4) {},", name)); order != ir.npos)
      ir.insert(order, "; ");
    ir += fmt::format("{}.padded = {}\n", name, padded_literal(text.node(name)));
  }
  return ir;
}

}  // namespace gcnsim::frontend
