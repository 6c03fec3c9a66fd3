#include "frontend/compiler/source_types.h"

#include "frontend/compiler/ir_text.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// A node such as `!DIDerivedType(tag: DW_TAG_member, name: "x", baseType: !7, size: 32, offset: 64)`.
class DebugNode {
 public:
  DebugNode(const IrText& ir, std::string_view reference) : ir_(&ir), text_(ir.node(reference)) {}

  bool exists() const { return !text_.empty(); }
  bool has(std::string_view word) const { return contains(text_, word); }
  std::string_view name() const { return text_after(text_, "name: \"", "\""); }
  std::string_view field(std::string_view key) const { return text_after(text_, std::string(key) + ": ", ",)"); }
  bool is(std::string_view tag) const { return field("tag") == "DW_TAG_" + std::string(tag); }
  std::uint32_t bytes(std::string_view key) const { return parse_number<std::uint32_t>(field(key)).value_or(0) / 8; }
  DebugNode follow(std::string_view key) const { return {*ir_, field(key)}; }

  std::vector<DebugNode> list(std::string_view key) const {
    std::vector<DebugNode> nodes;
    for (const std::string_view reference : ir_->tuple(field(key))) nodes.emplace_back(*ir_, reference);
    return nodes;
  }

  // Past typedefs, qualifiers and enumerations.
  DebugNode underlying() const {
    const bool is_alias = has("!DIDerivedType") ? !is("pointer_type") : is("enumeration_type");
    return is_alias && follow("baseType").exists() ? follow("baseType").underlying() : *this;
  }

 private:
  const IrText* ir_;
  std::string_view text_;
};

std::optional<ValueType> flatten(const DebugNode& declared);

std::optional<ValueType> flatten_scalar(const DebugNode& node) {
  using enum ScalarType::Kind;
  ScalarType scalar{kUnsigned, node.bytes("size")};
  if (node.has("DW_ATE_signed")) scalar.kind = kSigned;
  if (node.has("DW_ATE_float")) scalar.kind = kFloat;
  if (node.has("DW_ATE_boolean")) scalar.kind = kBool;
  if (scalar.name().empty()) return std::nullopt;
  return ValueType::of(scalar);
}

std::optional<ValueType> flatten_array(const DebugNode& node) {
  ValueType array{.bytes = node.bytes("size")};
  const std::optional<ValueType> element = flatten(node.follow("baseType"));
  if (!element) return std::nullopt;
  std::uint32_t count = array.bytes / element->bytes;
  // A vector of three takes the room of four.
  if (const auto ranges = node.list("elements"); node.has("DIFlagVector") && !ranges.empty())
    count = parse_number<std::uint32_t>(ranges[0].field("count")).value_or(count);
  for (std::uint32_t i = 0; i < count; ++i)
    if (!array.add_part(element, i * element->bytes)) return std::nullopt;
  return array;
}

std::optional<ValueType> flatten_record(const DebugNode& node) {
  ValueType record{.bytes = node.bytes("size")};
  for (const DebugNode& member : node.list("elements")) {
    if ((!member.is("member") && !member.is("inheritance")) || member.has("DIFlagStaticMember")) continue;
    if (member.has("DIFlagBitField") || !record.add_part(flatten(member), member.bytes("offset"))) return std::nullopt;
    if (node.is("union_type")) break;
  }
  return record;
}

std::optional<ValueType> flatten(const DebugNode& declared) {
  const DebugNode node = declared.underlying();
  if (node.bytes("size") == 0) return std::nullopt;
  if (!node.has("!DICompositeType")) return flatten_scalar(node);
  return node.is("array_type") ? flatten_array(node) : flatten_record(node);
}

std::string spelling(const DebugNode& node) {
  if (!node.exists()) return "void";
  if (!node.name().empty()) return std::string(node.name());
  return spelling(node.follow("baseType")) + (node.is("pointer_type") ? "*" : "");
}

}  // namespace

void add_debug_types(std::string_view ir_with_debug_information, Kernel& kernel, std::span<DeviceVariable> variables) {
  const IrText ir(ir_with_debug_information);
  for (DeviceVariable& variable : variables) {
    const DebugNode declaration(ir, text_after(ir.node('@' + variable.symbol), "!dbg ", ", "));
    DebugNode type = declaration.follow("var").follow("type").underlying();
    while (type.is("array_type") && !type.has("DIFlagVector")) type = type.follow("baseType").underlying();
    variable.type = flatten(type);
  }

  const DebugNode function(ir, text_after(ir.kernel_trailer(kernel.symbol), "!dbg ", " "));
  const std::vector<DebugNode> result_and_parameters = function.follow("type").list("types");
  if (result_and_parameters.size() != kernel.parameters.size() + 1) return;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    KernelParameter& parameter = kernel.parameters[i];
    const DebugNode& type = result_and_parameters[i + 1];
    if (parameter.type_name.empty()) parameter.type_name = spelling(type);
    if (parameter.type) continue;
    parameter.type =
        flatten(parameter.kind == KernelParameter::Kind::kValue ? type : type.underlying().follow("baseType"));
  }
}

void add_signature_types(std::string_view ir, Kernel& kernel) {
  const std::vector<std::string_view> declarations = IrText(ir).kernel_parameters(kernel.symbol);
  if (declarations.size() != kernel.parameters.size()) return;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    KernelParameter& parameter = kernel.parameters[i];
    if (parameter.type || parameter.kind != KernelParameter::Kind::kValue) continue;
    const std::string_view lanes = declarations[i].starts_with('<') ? text_after(declarations[i], "<", " ") : "";
    const auto scalar =
        find_type(lanes.empty() ? split(declarations[i], " ")[0] : text_after(declarations[i], " x ", ">"));
    if (!scalar) continue;
    const std::string name = std::string(scalar->common_scalar()->name()).append(lanes);
    parameter.type = find_type(name);
    if (parameter.type_name.empty()) parameter.type_name = name;
  }
}

}  // namespace gcnsim::frontend
