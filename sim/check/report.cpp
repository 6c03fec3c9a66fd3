#include "sim/check/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "isa/count_of.h"
#include "isa/error.h"

namespace gcnsim::sim {
namespace {

bool is_error_finding(const CheckFinding& finding) { return is_error(finding.defect); }

std::string what_was_found(std::span<const CheckFinding> findings) {
  const std::uint64_t errors = std::ranges::count_if(findings, is_error_finding);
  const std::uint64_t warnings = findings.size() - errors;
  if (warnings == 0) return errors == 0 ? "nothing wrong" : count_of(errors, "error");
  return (errors == 0 ? "" : count_of(errors, "error") + " and ") + count_of(warnings, "warning");
}

}  // namespace

std::string_view defect_name(Defect defect) {
  constexpr std::array kNames{"missing-waitcnt", "missing-wait-states", "lds-race",
                              "uninitialised",   "out-of-range",        "uninitialised-padding"};
  return kNames.at(static_cast<std::size_t>(defect));
}

void CheckReport::require_no_errors() const {
  if (std::ranges::any_of(findings, is_error_finding)) throw Fault(text());
}

std::string CheckReport::text() const {
  constexpr std::size_t kFindingsShown = 10;
  std::string text =
      fmt::format("{} found {} in {}{}", name, what_was_found(findings),
                  checked_groups < groups ? fmt::format("{} of ", checked_groups) : "", count_of(groups, "group"));

  for (const CheckFinding& finding : std::span(findings).first(std::min(findings.size(), kFindingsShown))) {
    text += fmt::format("\n\n{}{} [{}]: {}", finding.heading, is_error(finding.defect) ? "error" : "warning",
                        defect_name(finding.defect), finding.text);
    if (finding.count > 1) text += fmt::format("\n  ({} times in all)", finding.count);
  }
  if (findings.size() > kFindingsShown) text += fmt::format("\n\nand {} more", findings.size() - kFindingsShown);
  return text;
}

}  // namespace gcnsim::sim
