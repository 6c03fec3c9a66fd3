#include "frontend/compiler/printf_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "frontend/compiler/ir_text.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The device library's printf is a stub that prints nothing. The back end lowers calls only of a declaration.
std::string without_printf_stub(std::string ir) {
  constexpr std::string_view kStub = "define internal i32 @printf";
  const std::size_t stub = ir.find(std::string(kStub) + '(');
  if (stub == ir.npos) return ir;
  // The renamed stub keeps __printf_alloc linked, which the lowered calls need. At -O0, clang-19 crashes on an internal
  // function that nothing calls.
  return ir.replace(stub, kStub.size(),
                    "declare i32 @printf(ptr addrspace(4), ...)\ndefine linkonce_odr hidden i32 @stub.printf");
}

// As IR spells it, up to its terminator, and with every backslash followed by two hex digits.
std::string literal_text(std::string_view definition) {
  const std::string text = replaced(std::string(text_after(definition, " x i8] c\"", "\"")), "\\\\", "\\5C");
  return text.substr(0, text.find("\\00"));
}

std::size_t literal_bytes(std::string_view text) { return text.size() - 2 * std::ranges::count(text, '\\'); }
std::string ir_array(std::string_view text) { return fmt::format("[{} x i8] c\"{}\"", literal_bytes(text), text); }
std::string ir_mark() { return fmt::format("\\{:02X}", int{kPrintfMark}); }

// The bytes that a record holds for a literal under %s, as an array to pass in its place. Left to write them itself,
// LLVM 15 crashes, and later ones omit the terminator after a multiple of four. The reader of records has to allow for
// that in others' binaries, so such a text gets a mark at its end.
std::string record_of_literal(std::string_view definition) {
  std::string text = literal_text(definition);
  if (literal_bytes(text) % 4 == 0) text += ir_mark();
  while (literal_bytes(text) % 4 != 0) text += "\\00";
  return ir_array(text);
}

class PrintfEditor {
 public:
  PrintfEditor(std::string_view ir, const Clang& clang) : ir_(ir), text_(ir), clang_(&clang) {}

  std::string edit() {
    std::size_t copied = 0;
    for (std::size_t call = 0; (call = ir_.find(kCall, copied)) != ir_.npos;) {
      const std::size_t line = ir_.rfind('\n', call) + 1;
      const std::size_t first = call + kCall.size();
      const std::size_t closing = ir_.rfind(')', ir_.find('\n', call));
      edited_ += ir_.substr(copied, line - copied);
      const std::string arguments = edited_arguments(ir_.substr(first, closing - first));
      edited_.append(ir_.substr(line, first - line)).append(arguments);
      copied = closing;
    }
    edited_ += ir_.substr(copied);
    // Drops these literals' use-list orders, which no longer match their number of uses.
    for (const std::string_view name : literals_) {
      const std::size_t order = edited_.find(fmt::format("uselistorder ptr addrspace(4) {},", name));
      if (order != edited_.npos) edited_.insert(order, "; ");
    }
    return fmt::format("{}{}", edited_, fmt::join(copies_, ""));
  }

  static constexpr std::string_view kCall = "...) @printf(";

 private:
  static std::string_view value_of(std::string_view argument) { return argument.substr(argument.rfind(' ') + 1); }

  // Rewrites a call's arguments, and adds any instructions that the new ones need.
  std::string edited_arguments(std::string_view list) {
    // Leaves linked IR alone: it has been edited already, and its strings may hold commas.
    if (contains(list, " c\"")) return std::string(list);
    std::vector<std::string> arguments;
    for (const std::string_view argument : split_list(list))
      arguments.push_back(arguments.empty() ? visible_format(argument) : whole_argument(argument));
    return fmt::to_string(fmt::join(arguments, ", "));
  }

  bool is_literal(std::string_view argument) const {
    return value_of(argument).starts_with('@') && contains(text_.node(value_of(argument)), " x i8] ");
  }

  // LLVM rounds a constant under %f to a float, so a double that never was one is passed as its bits.
  std::string whole_double(std::string_view argument) {
    const std::size_t definition = edited_.rfind(fmt::format(" {} = ", value_of(argument)));
    if (definition != edited_.npos && text_after(std::string_view(edited_).substr(definition), " = ", " ") == "fpext")
      return std::string(argument);
    const std::string bits = fmt::format("%printf.bits.{}", edited_.size());
    edited_ += fmt::format("  {} = bitcast double {} to i64\n", bits, value_of(argument));
    return "i64 " + bits;
  }

  std::string whole_argument(std::string_view argument) {
    if (argument.starts_with("double ")) return whole_double(argument);
    if (!is_literal(argument)) return std::string(argument);
    literals_.insert(value_of(argument));
    return record_of_literal(text_.node(value_of(argument)));
  }

  // LLVM 15 finds a format only within a constant expression, whose offset it ignores, and otherwise drops the call.
  std::string visible_format(std::string_view argument) {
    const bool needs_expression = clang_->major_version() == 15 && !contains(argument, "getelementptr");
    if (!is_literal(argument)) {
      if (!needs_expression) return std::string(argument);
      throw InputError(fmt::format("{} drops a printf whose format is not a literal; use --compiler clang-16 or later",
                                   clang_->program()));
    }
    literals_.insert(value_of(argument));
    const std::string pointer = "ptr addrspace(4) " + with_marked_backslashes(value_of(argument));
    return needs_expression ? fmt::format("ptr addrspace(4) getelementptr (i8, {}, i64 1)", pointer) : pointer;
  }

  // The metadata spells a newline as \n, and leaves a backslash as it is. Returns the name of a format in which a mark
  // follows each backslash.
  std::string with_marked_backslashes(std::string_view name) {
    const std::string_view definition = text_.node(name);
    const std::string text = replaced(literal_text(definition), "\\5C", "\\5C" + ir_mark());
    if (!contains(text, "\\5C") || name.ends_with(".marked")) return std::string(name);
    copies_.insert(fmt::format("{}.marked = private addrspace(4) constant {}\n", name, ir_array(text + "\\00")));
    return fmt::format("{}.marked", name);
  }

  std::string_view ir_;
  IrText text_;
  const Clang* clang_;
  std::string edited_;
  std::set<std::string_view> literals_;  // those whose uses changed
  std::set<std::string> copies_;
};

}  // namespace

std::string with_working_printf(std::string ir, const Clang& clang) {
  if (!contains(ir, PrintfEditor::kCall)) return ir;
  ir = without_printf_stub(std::move(ir));
  return PrintfEditor(ir, clang).edit();
}

}  // namespace gcnsim::frontend
