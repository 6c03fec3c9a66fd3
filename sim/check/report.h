#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::sim {

enum class Defect : std::uint8_t {
  kMissingWait,
  kMissingWaitStates,
  kLdsRace,
  kUnwrittenValue,
  // The rest are only warnings: the hardware defines their results, or a correct kernel may have them.
  kOutOfRange,
  kUnwrittenPadding,
};

constexpr bool is_error(Defect defect) { return defect < Defect::kOutOfRange; }
// "lds-race"
std::string_view defect_name(Defect defect);

// A compiler reads unwritten values on purpose, and discards them. A person does so by mistake.
enum class Author : std::uint8_t { kCompiler, kPerson };

struct CheckFinding {
  Defect defect;
  std::uint32_t code_offset;
  std::string heading;  // the source line and the kernel
  std::string text;     // of its first occurrence: the cause, and then a line for each instruction involved
  std::uint64_t count = 1;
};

struct CheckReport {
  std::vector<CheckFinding> findings;  // in the order of Defect, so errors come first
  std::uint64_t checked_groups = 0;
  std::uint64_t groups = 0;
  std::string_view name;  // what the text calls the check

  // Throws a Fault with the text, if more was found than warnings.
  void require_no_errors() const;
  // A line that sums up, and then the first few findings.
  std::string text() const;
};

}  // namespace gcnsim::sim
