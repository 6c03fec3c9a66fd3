#include "frontend/code_object/dwarf_types.h"

#include "frontend/code_object/dwarf.h"

namespace gcnsim::frontend {

namespace {

using Entry = std::optional<Dwarf_Die>;

std::vector<Dwarf_Die> children_of(Dwarf_Die parent, std::initializer_list<int> tags) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
    if (std::ranges::count(tags, dwarf_tag(&child)) != 0) children.push_back(child);
  return children;
}

std::string_view text_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text == nullptr ? "" : text;
}

Entry declared_type(Entry entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (!entry || dwarf_formref_die(dwarf_attr_integrate(&*entry, DW_AT_type, &attribute), &type) == nullptr) return {};
  return type;
}

// The entry's type, with typedefs and qualifiers stripped.
Entry type_of(Entry entry) {
  Entry type = declared_type(entry);
  return type && dwarf_peel_type(&*type, &*type) == 0 ? type : std::nullopt;
}

// The type's name as the source spells it, without qualifiers: "Point*".
std::string spelling(Entry type) {
  constexpr int kMaxDepth = 8;
  std::string stars;
  for (int depth = 0; type && depth < kMaxDepth; type = declared_type(type), ++depth) {
    if (const std::string_view name = text_attribute(*type, DW_AT_name); !name.empty())
      return std::string(name) + stars;
    if (dwarf_tag(&*type) == DW_TAG_pointer_type) stars += '*';
  }
  return "void" + stars;
}

bool is_plain_array(Dwarf_Die type) {
  return dwarf_tag(&type) == DW_TAG_array_type && dwarf_hasattr(&type, DW_AT_GNU_vector) == 0;
}

// Flattens one type into its scalars. It limits its steps, since a type in a damaged file may contain itself.
class DwarfLayout {
 public:
  std::optional<ValueType> flatten(Entry type, int depth = 0) {
    constexpr int kMaxDepth = 32;
    Dwarf_Word bytes = 0;
    if (!type || depth > kMaxDepth || --steps_left_ < 0 || dwarf_aggregate_size(&*type, &bytes) != 0) return {};
    if (bytes == 0 || bytes > UINT32_MAX) return {};
    const ValueType whole{.bytes = static_cast<std::uint32_t>(bytes)};
    switch (dwarf_tag(&*type)) {
      case DW_TAG_array_type:
        return flatten_array(*type, whole, depth + 1);
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type:
        return flatten_record(*type, whole, depth + 1);
      case DW_TAG_enumeration_type:
        return flatten(type_of(type), depth + 1);
      default:
        return flatten_scalar(number_attribute(*type, DW_AT_encoding), whole.bytes);
    }
  }

 private:
  static std::optional<ValueType> flatten_scalar(Dwarf_Word encoding, std::uint32_t bytes) {
    using enum ScalarType::Kind;
    ScalarType scalar{kUnsigned, bytes};
    if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) scalar.kind = kSigned;
    if (encoding == DW_ATE_float) scalar.kind = kFloat;
    if (encoding == DW_ATE_boolean) scalar.kind = kBool;
    return scalar.name().empty() ? std::nullopt : std::optional(ValueType::of(scalar));
  }

  std::optional<ValueType> flatten_array(Dwarf_Die type, ValueType array, int depth) {
    const std::optional<ValueType> element = flatten(type_of(type), depth);
    if (!element || element->fields.empty()) return {};
    Dwarf_Word count = array.bytes / element->bytes;
    // A vector of three takes the room of four.
    if (auto ranges = children_of(type, {DW_TAG_subrange_type}); !is_plain_array(type) && !ranges.empty())
      count = std::min(count, number_attribute(ranges[0], DW_AT_count));
    for (std::uint32_t i = 0; i < count; ++i)
      if (--steps_left_ < 0 || !array.add_part(element, i * element->bytes)) return {};
    return array;
  }

  std::optional<ValueType> flatten_record(Dwarf_Die type, ValueType record, int depth) {
    for (Dwarf_Die& member : children_of(type, {DW_TAG_member, DW_TAG_inheritance})) {
      if (dwarf_hasattr(&member, DW_AT_declaration) != 0) continue;  // a static member
      const Dwarf_Word offset = number_attribute(member, DW_AT_data_member_location);
      if (dwarf_hasattr(&member, DW_AT_bit_size) != 0 || !record.add_part(flatten(type_of(member), depth), offset))
        return {};
      if (dwarf_tag(&type) == DW_TAG_union_type) break;
    }
    return record;
  }

  int steps_left_ = 1 << 17;
};

void describe_parameters(Dwarf_Die function, Kernel& kernel) {
  const std::vector<Dwarf_Die> declared = children_of(function, {DW_TAG_formal_parameter});
  if (declared.size() != kernel.parameters.size()) return;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    KernelParameter& parameter = kernel.parameters[i];
    if (parameter.name.empty()) parameter.name = text_attribute(declared[i], DW_AT_name);
    if (parameter.type_name.empty() && declared_type(declared[i]))
      parameter.type_name = spelling(declared_type(declared[i]));
    if (parameter.type) continue;
    const Entry type = type_of(declared[i]);
    parameter.type = DwarfLayout().flatten(parameter.kind == KernelParameter::Kind::kValue ? type : type_of(type));
  }
}

void describe_variable(Dwarf_Die entry, DeviceVariable& variable) {
  Entry type = type_of(entry);
  for (int axes = 0; type && is_plain_array(*type) && axes < 8; ++axes) type = type_of(type);
  variable.type = DwarfLayout().flatten(type);
}

}  // namespace

void add_dwarf_types(const ElfFile& elf, std::span<Kernel> kernels, std::span<DeviceVariable> variables) {
  const DwarfHandle dwarf = open_dwarf(elf);
  std::vector<Dwarf_Die> scopes;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
    scopes.push_back(root);
  while (!scopes.empty()) {
    const Dwarf_Die scope = scopes.back();
    scopes.pop_back();
    for (Dwarf_Die& entry : children_of(scope, {DW_TAG_namespace, DW_TAG_subprogram, DW_TAG_variable})) {
      std::string_view symbol = text_attribute(entry, DW_AT_linkage_name);
      if (symbol.empty()) symbol = text_attribute(entry, DW_AT_name);
      if (dwarf_tag(&entry) == DW_TAG_namespace) {
        scopes.push_back(entry);
      } else if (const auto kernel = std::ranges::find(kernels, symbol, &Kernel::symbol); kernel != kernels.end()) {
        describe_parameters(entry, *kernel);
      } else if (const auto variable = std::ranges::find(variables, symbol, &DeviceVariable::symbol);
                 variable != variables.end()) {
        describe_variable(entry, *variable);
      }
    }
  }
}

}  // namespace gcnsim::frontend
