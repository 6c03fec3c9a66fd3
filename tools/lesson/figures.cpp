#include "tools/lesson/figures.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "isa/error.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

constexpr std::string_view kAsPercentage = ":%";

// The text up to the first of the operators, which is then taken off the front of `rest`.
std::string_view take_operand(std::string_view& rest, std::string_view operators) {
  const std::string_view operand = rest.substr(0, rest.find_first_of(operators));
  rest.remove_prefix(operand.size());
  return frontend::trimmed(operand);
}

char take_operator(std::string_view& rest) {
  const char sign = rest.front();
  rest.remove_prefix(1);
  return sign;
}

double figure_number(const std::variant<double, std::string>& value) {
  if (const auto* word = std::get_if<std::string>(&value)) throw InputError(fmt::format("'{}' is not a number", *word));
  return std::get<double>(value);
}

// Rounds to three significant digits, since the model is no more accurate than that. Counts are given in full.
std::string figure_text(const std::variant<double, std::string>& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  const double number = std::get<double>(value);
  const double size = std::abs(number);
  if (size < 100 && size != std::round(size)) return fmt::format("{:#.3g}", number);
  return (number < 0 ? "-" : "") + grouped(std::llround(size));
}

}  // namespace

void Figures::add(const std::string& experiment, std::string_view json) {
  const nlohmann::json leaves = nlohmann::json::parse(json).flatten();
  for (const auto& [pointer, leaf] : leaves.items()) {
    if (pointer.starts_with("/host/")) continue;  // a lesson reads the same every time
    const std::string name = experiment + frontend::replaced(pointer, "/", ".");
    if (leaf.is_number()) values_[name] = leaf.get<double>();
    if (leaf.is_string()) values_[name] = leaf.get<std::string>();
  }
}

Figures::Value Figures::term(std::string_view word, std::string_view row) const {
  if (word.empty()) throw InputError("a figure or a number is missing");
  if (const std::optional<double> literal = frontend::parse_number<double>(word)) return *literal;
  if (word.size() > 1 && word.starts_with('\'') && word.ends_with('\''))
    return std::string(word.substr(1, word.size() - 2));

  const std::string own_prefix = fmt::format("{}.", row);
  for (const std::string& name : {own_prefix + std::string(word), std::string(word)}) {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : values_)
    names.push_back(name.substr(name.starts_with(own_prefix) ? own_prefix.size() : 0));
  throw InputError(fmt::format("there is no figure '{}'{}", word, frontend::suggestion(word, names)));
}

Figures::Value Figures::evaluate(std::string_view expression, std::string_view row) const {
  if (expression.ends_with(kAsPercentage)) expression.remove_suffix(kAsPercentage.size());
  std::string_view rest = expression;
  Value value = term(take_operand(rest, "*/"), row);
  while (!rest.empty()) {
    const char sign = take_operator(rest);
    const double operand = figure_number(term(take_operand(rest, "*/"), row));
    value = sign == '*' ? figure_number(value) * operand : figure_number(value) / operand;
  }
  if (const auto* number = std::get_if<double>(&value); number != nullptr && !std::isfinite(*number))
    throw InputError(fmt::format("'{}' has no finite value", expression));
  return value;
}

double Figures::number(std::string_view expression, std::string_view row) const {
  return figure_number(evaluate(expression, row)) * (expression.ends_with(kAsPercentage) ? 100 : 1);
}

std::string Figures::shown(std::string_view expression, std::string_view row) const {
  if (expression.ends_with(kAsPercentage)) return fmt::format("{:.1f}%", number(expression, row));
  return figure_text(evaluate(expression, row));
}

std::string Figures::filled(std::string_view prose) const {
  std::string text;
  for (std::size_t open = prose.find('{'); open != std::string_view::npos; open = prose.find('{')) {
    text += prose.substr(0, open);
    prose.remove_prefix(open + 1);
    const std::size_t close = prose.starts_with('{') ? 0 : prose.find('}');
    if (close == std::string_view::npos) throw InputError("a '{' is never closed; write '{{' for the brace itself");
    text += prose.starts_with('{') ? "{" : shown(frontend::trimmed(prose.substr(0, close)));
    prose.remove_prefix(close + 1);
  }
  return text.append(prose);
}

CheckedClaim Figures::checked(std::string_view claim) const {
  std::string_view rest = claim;
  Value left = evaluate(take_operand(rest, "<=>"), {});
  if (rest.empty()) throw InputError(fmt::format("the claim '{}' compares nothing; it needs <, = or >", claim));
  CheckedClaim result{std::string(claim), figure_text(left), true};
  while (!rest.empty()) {
    const char sign = take_operator(rest);
    if (rest.starts_with('=')) throw InputError(fmt::format("a claim compares with <, = or >, and not {}=", sign));
    const Value right = evaluate(take_operand(rest, "<=>"), {});
    result.holds &= sign == '='   ? left == right
                    : sign == '<' ? figure_number(left) < figure_number(right)
                                  : figure_number(left) > figure_number(right);
    result.measured += fmt::format(" {} {}", sign, figure_text(right));
    left = right;
  }
  return result;
}

}  // namespace gcnsim::tools
