#include "sim/check/findings.h"

#include <fmt/format.h>

namespace gcnsim::sim {

void Findings::add(Defect defect, const isa::Instruction& instruction, const std::function<std::string()>& explain) {
  const auto [known, is_new] = by_offset_.try_emplace({defect, instruction.offset}, findings_.size());
  if (const std::string line = is_new ? setup_.source_line(instruction) : ""; !line.empty())
    known->second = by_source_line_.try_emplace({defect, line}, findings_.size()).first->second;
  if (known->second == findings_.size()) {
    findings_.push_back({defect, instruction.offset, setup_.heading(&instruction), explain()});
  } else {
    ++findings_[known->second].count;
  }
}

std::string Findings::line(std::string_view role, const WaveContext& wave, const isa::Instruction& instruction,
                           std::optional<int> lane) const {
  return fmt::format("\n  {} {}", role, setup_.describe(wave, instruction, lane));
}

}  // namespace gcnsim::sim
