#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace gcnsim::tools {

struct CheckedClaim {
  std::string claim;
  std::string measured;  // the claim with each side worked out
  bool holds = false;
};

// What a lesson's experiments measured, and the little language in which its text refers to that.
//
// A figure is an experiment's name and a key of its JSON, as in `wide.stalls.fetch`. An expression is figures and
// numbers joined by ` * ` and ` / `, worked from left to right. Where a `row` is given, its own figures need no name.
// Whatever cannot be worked out throws InputError.
class Figures {
 public:
  void add(const std::string& experiment, std::string_view json);

  // These two allow a `:%` after the expression, which shows a share as a percentage.
  double number(std::string_view expression, std::string_view row = {}) const;
  std::string shown(std::string_view expression, std::string_view row = {}) const;

  // Replaces each {expression}. A doubled opening brace stands for one.
  std::string filled(std::string_view prose) const;
  // A claim is expressions, or 'words' in quotes, joined by ` < `, ` = ` or ` > `.
  CheckedClaim checked(std::string_view claim) const;

 private:
  using Value = std::variant<double, std::string>;

  Value term(std::string_view word, std::string_view row) const;
  Value evaluate(std::string_view expression, std::string_view row) const;

  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace gcnsim::tools
