#include "frontend/opencl/program/kernel_info.h"

#include <fmt/format.h>

#include <map>

#include "frontend/compiler/budget_plan.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The lists that clang attaches to a kernel, as `!kernel_arg_name !12`.
class KernelMetadata {
 public:
  KernelMetadata(const IrText& ir, const IrKernel& kernel) : ir_(ir), trailer_(ir.kernel_trailer(kernel.symbol)) {}

  std::vector<std::string_view> entries(std::string_view key) const {
    return ir_.tuple(text_after(trailer_, fmt::format("!{} ", key), " "));
  }
  std::string_view text(std::string_view key, std::size_t index) const {
    const std::vector<std::string_view> list = entries(key);
    return index < list.size() ? text_after(list[index], "\"", "\"") : "";
  }
  std::vector<int> numbers(std::string_view key) const {
    std::vector<int> list;
    for (const std::string_view entry : entries(key))
      list.push_back(parse_number<int>(text_after(entry, " ", "")).value_or(0));
    return list;
  }

 private:
  const IrText& ir_;
  std::string_view trailer_;
};

ArgumentInfo describe_argument(const KernelMetadata& metadata, std::size_t index, int space) {
  const std::string_view access = metadata.text("kernel_arg_access_qual", index);
  const std::string_view qualifiers = metadata.text("kernel_arg_type_qual", index);
  using enum ArgumentInfo::Access;
  return {.name = std::string(metadata.text("kernel_arg_name", index)),
          .type_name = std::string(metadata.text("kernel_arg_type", index)),
          .space = static_cast<ArgumentInfo::Space>(space),
          .access = access == "read_only"    ? kReadOnly
                    : access == "write_only" ? kWriteOnly
                    : access == "read_write" ? kReadWrite
                                             : kNone,
          .is_const = contains(qualifiers, "const"),
          .is_restrict = contains(qualifiers, "restrict"),
          .is_volatile = contains(qualifiers, "volatile")};
}

// The hint is a value of the type, such as "<4 x i32> undef", and then whether it is signed.
std::string hinted_type(std::string_view value, bool is_signed) {
  const std::map<std::string_view, std::string_view> integers{
      {"i8", "char"}, {"i16", "short"}, {"i32", "int"}, {"i64", "long"}};
  const std::string_view count = text_after(value, "<", " ");
  const std::string_view element = count.empty() ? text_after(value, "", " ") : text_after(value, " x ", ">");
  if (!integers.contains(element)) return fmt::format("{}{}", element, count);
  return fmt::format("{}{}{}", is_signed ? "" : "u", integers.at(element), count);
}

std::string declared_attributes(const KernelMetadata& metadata) {
  std::vector<std::string> attributes;
  for (const std::string_view name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const std::vector<int> sizes = metadata.numbers(name); !sizes.empty())
      attributes.push_back(fmt::format("{}({})", name, fmt::join(sizes, ",")));
  if (const std::vector<std::string_view> hint = metadata.entries("vec_type_hint"); hint.size() == 2)
    attributes.push_back(fmt::format("vec_type_hint({})", hinted_type(hint[0], hint[1].ends_with('1'))));
  return fmt::to_string(fmt::join(attributes, " "));
}

}  // namespace

KernelInfo describe_kernel(const IrText& ir, const IrKernel& kernel) {
  constexpr int kLargestGroupItems = 1024;
  const KernelMetadata metadata(ir, kernel);
  KernelInfo info{
      .name = kernel.symbol,
      .attributes = declared_attributes(metadata),
      .compiled_group_items = group_bound(kernel),
      .max_group_items = group_bound(plan_budget(kernel, Language::kOpenCl, {}, {}, kLargestGroupItems).kernel)};
  for (const int space : metadata.numbers("kernel_arg_addr_space"))
    info.arguments.push_back(describe_argument(metadata, info.arguments.size(), space));
  return info;
}

}  // namespace gcnsim::frontend
