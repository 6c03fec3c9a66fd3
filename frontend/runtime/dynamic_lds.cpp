#include "frontend/runtime/dynamic_lds.h"

#include <algorithm>
#include <map>
#include <set>

#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The name that follows an '@'.
std::string_view global_name(std::string_view text) {
  return text.starts_with('"') ? text_after(text, "\"", "\"") : text.substr(0, text.find_first_of(" (),\n"));
}

// Whether the kernel, or a function that it names, names an array in LDS that has no size.
bool names_unsized_lds(std::string_view ir, std::string_view kernel) {
  constexpr std::string_view kUnsizedLds = "addrspace(3) global [0 x ";
  if (!contains(ir, kUnsizedLds)) return false;
  std::set<std::string_view> arrays;
  std::map<std::string_view, std::string_view> functions;
  for (const std::string_view line : split(ir, "\n")) {
    if (line.starts_with('@') && contains(line, kUnsizedLds)) arrays.insert(global_name(line.substr(1)));
    if (!line.starts_with("define ")) continue;
    const std::string_view rest = ir.substr(line.data() - ir.data() + line.find('@') + 1);
    functions[global_name(rest)] = rest.substr(0, rest.find("\n}"));
  }
  for (std::vector<std::string_view> named{kernel}; !named.empty();) {
    if (arrays.contains(named.back())) return true;
    const auto function = functions.extract(named.back());
    named.pop_back();
    if (function.empty()) continue;
    const std::string_view body = function.mapped();
    for (std::size_t at = body.find('@'); at != body.npos; at = body.find('@', at + 1))
      named.push_back(global_name(body.substr(at + 1)));
  }
  return false;
}

bool touches_lds(const CodeObject& object, const Kernel& kernel) {
  return std::ranges::any_of(object.program()->instructions(), [&](const isa::Instruction& instruction) {
    return instruction.offset - kernel.entry_offset < kernel.code_bytes && isa::is_data_share(instruction.cost) &&
           instruction.cost != isa::Cost::kLdsCrossbar && !instruction.memory.gds;
  });
}

}  // namespace

bool needs_dynamic_lds(const CodeObject& object, const Kernel& kernel, std::string_view ir) {
  // A pointer to LDS gets its size as an argument.
  if (std::ranges::count(kernel.parameters, KernelParameter::Kind::kLocal, &KernelParameter::kind) != 0) return false;
  // The metadata lists hidden_dynamic_lds_size only for kernels that have other hidden arguments too.
  return std::ranges::count(kernel.hidden_arguments, "hidden_dynamic_lds_size", &HiddenArgument::kind) != 0 ||
         (kernel.lds_bytes == 0 && touches_lds(object, kernel)) || names_unsized_lds(ir, kernel.symbol);
}

}  // namespace gcnsim::frontend
