#include "frontend/compiler/ir_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// An unusual name is quoted, with its bytes as \XX.
std::string unquoted_symbol(std::string_view name) {
  if (!name.starts_with('"')) return std::string(name);
  std::string symbol;
  for (std::size_t i = 1; i + 1 < name.size(); ++i) {
    const auto escaped = name[i] == '\\' ? parse_number<unsigned char>(name.substr(i + 1, 2), 16) : std::nullopt;
    symbol += escaped ? static_cast<char>(*escaped) : name[i];
    if (escaped) i += 2;
  }
  return symbol;
}

// What follows the parenthesis that closes the first one.
std::string_view after_parentheses(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && --depth == 0) return text.substr(i + 1);
  }
  return text.substr(text.size());
}

std::string_view attribute_group_in(std::string_view trailer) {
  for (const std::string_view word : split(trailer, " ")) {
    if (word.starts_with('#')) return word;
    if (!word.empty() && !word.ends_with("unnamed_addr")) return word.substr(0, 0);
  }
  return trailer.substr(0, 0);
}

// In a group, keywords come first, then "key" or "key"="value".
IrAttributes string_attributes(std::string_view group) {
  IrAttributes attributes;
  const std::vector<std::string_view> pieces = split(group, "\"");
  for (std::size_t i = 1; i + 1 < pieces.size(); i += 2) {
    std::string& value = attributes[std::string(pieces[i])];
    if (pieces[i + 1] != "=" || i + 2 >= pieces.size()) continue;
    i += 2;
    value = pieces[i];
  }
  return attributes;
}

}  // namespace

IrText::IrText(std::string_view text) : text_(text) {
  constexpr std::string_view kGroupPrefix = "attributes ";
  for (std::string_view line : split(text, "\n")) {
    if (line.starts_with("define ") && contains(line.substr(0, line.find('@')), " amdgpu_kernel ")) {
      const std::size_t name = line.find('@') + 1;
      // A quoted name may hold parentheses of its own.
      const std::size_t opening = line.find('(', line[name] == '"' ? line.find('"', name + 1) : name);
      const std::string_view trailer = after_parentheses(line.substr(opening));
      const std::string_view parameters = line.substr(opening + 1, line.size() - trailer.size() - opening - 2);
      kernel_lines_.push_back(
          {unquoted_symbol(line.substr(name, opening - name)), parameters, trailer, attribute_group_in(trailer)});
    }
    if (line.starts_with(kGroupPrefix)) line.remove_prefix(kGroupPrefix.size());
    if (const std::size_t equals = line.find(" = "); equals != line.npos && contains("#!@", line.substr(0, 1)))
      definitions_[line.substr(0, equals)] = line.substr(equals + 3);
  }
}

std::string_view IrText::node(std::string_view reference) const {
  const auto found = definitions_.find(reference);
  return found == definitions_.end() ? "" : found->second;
}

std::vector<std::string_view> IrText::tuple(std::string_view reference) const {
  const std::string_view entries = text_after(node(reference), "!{", "}");
  return entries.empty() ? std::vector<std::string_view>() : split(entries, ",");
}

std::vector<std::string_view> IrText::kernel_parameters(std::string_view symbol) const {
  const auto found = std::ranges::find(kernel_lines_, symbol, &KernelLine::symbol);
  return split_list(found == kernel_lines_.end() ? "" : found->parameters);
}

std::string_view IrText::kernel_trailer(std::string_view symbol) const {
  const auto found = std::ranges::find(kernel_lines_, symbol, &KernelLine::symbol);
  return found == kernel_lines_.end() ? "" : found->trailer;
}

std::vector<IrKernel> IrText::kernels() const {
  std::vector<IrKernel> found;
  for (const KernelLine& line : kernel_lines_) {
    IrKernel kernel{line.symbol, string_attributes(node(line.group))};
    if (const auto sizes = tuple(text_after(line.trailer, "!reqd_work_group_size ", " ")); sizes.size() == 3)
      std::ranges::transform(sizes, kernel.required_group.emplace().begin(), [](std::string_view typed_size) {
        return parse_number<std::uint32_t>(text_after(typed_size, " ", "")).value_or(1);
      });
    kernel.has_argument_info = contains(line.trailer, "!kernel_arg_addr_space ");
    found.push_back(std::move(kernel));
  }
  return found;
}

std::string IrText::with_attributes(const std::vector<IrKernel>& kernels) const {
  std::string edited;
  std::string new_groups;
  const char* copied = text_.begin();
  std::size_t next_group = definitions_.size();
  for (const KernelLine& line : kernel_lines_) {
    const auto kernel = std::ranges::find(kernels, line.symbol, &IrKernel::symbol);
    if (kernel == kernels.end()) continue;
    // Functions share attribute groups, so the edited kernel gets a new group of its own.
    edited.append(copied, line.group.begin()).append(fmt::format("#{} ", next_group));
    copied = line.group.end();
    new_groups += fmt::format("attributes #{} = {{{}", next_group++, text_after(node(line.group), "{", "\"}"));
    // Adds nounwind, since LLVM refuses an empty group. It is harmless, as no AMDGPU function unwinds.
    if (kernel->attributes.empty()) new_groups += " nounwind";
    for (const auto& [key, value] : kernel->attributes) new_groups += fmt::format(R"( "{}"="{}")", key, value);
    new_groups += " }\n";
  }
  return edited.append(copied, text_.end()) + new_groups;
}

bool uses_v5_arguments(std::string_view ir) {
  std::string_view version = text_after(ir, R"(_code_object_version", i32 )", "}");
  if (version.empty()) version = text_after(text_after(ir, "\n@__oclc_ABI_version = ", "\n"), " i32 ", ",");
  return parse_number<int>(version) >= 500;
}

std::string without_target(std::string ir) {
  for (const std::string_view key : {R"("target-cpu"=")", R"("target-features"=")"})
    for (std::size_t start = 0; (start = ir.find(key, start)) != ir.npos;)
      ir.replace(start, ir.find('"', start + key.size()) + 1 - start, "nounwind");
  return ir;
}

std::string without_literal_use_orders(std::string ir) {
  // Matches only module-level directives: those inside a function are indented.
  for (std::size_t start = 0; (start = ir.find("\nuselistorder ", start)) != ir.npos;) {
    ++start;
    const std::size_t length = ir.find('\n', start) - start;
    if (!contains(std::string_view(ir).substr(start, length), "@")) ir.erase(start, length);
  }
  return ir;
}

std::string without_quad_sad(std::string ir) {
  constexpr std::string_view kCall = "call i64 @llvm.amdgcn.qsad.pk.u16.u8(";
  if (!contains(ir, kCall)) return ir;
  ir = replaced(std::move(ir), kCall, "call i64 @quad.sad(");
  if (!contains(ir, "declare i32 @llvm.amdgcn.sad.u8(")) ir += "declare i32 @llvm.amdgcn.sad.u8(i32, i32, i32)\n";
  ir += "define internal i64 @quad.sad(i64 %window, i32 %pattern, i64 %sums) {\n  %result0 = add i64 0, 0\n";
  for (int i = 0; i < 4; ++i)
    ir += fmt::format(R"(
  %from{0} = lshr i64 %window, {2}
  %bytes{0} = trunc i64 %from{0} to i32
  %before{0} = lshr i64 %sums, {3}
  %start{0} = trunc i64 %before{0} to i32
  %sum{0} = call i32 @llvm.amdgcn.sad.u8(i32 %bytes{0}, i32 %pattern, i32 %start{0})
  %short{0} = trunc i32 %sum{0} to i16
  %long{0} = zext i16 %short{0} to i64
  %placed{0} = shl i64 %long{0}, {3}
  %result{1} = or i64 %result{0}, %placed{0})",
                      i, i + 1, 8 * i, 16 * i);
  return ir + "\n  ret i64 %result4\n}\n";
}

}  // namespace gcnsim::frontend
