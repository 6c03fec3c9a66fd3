#include "sim/check/findings.h"

#include <fmt/format.h>

#include <algorithm>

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

std::vector<CheckFinding> Findings::all() const {
  std::vector<CheckFinding> all = findings_;
  // A read that races with the first write also looks uninitialised. Report only the race.
  std::erase_if(all, [&](const CheckFinding& finding) {
    return finding.defect == Defect::kUnwrittenValue && by_offset_.contains({Defect::kLdsRace, finding.code_offset});
  });
  std::ranges::stable_sort(all, {}, &CheckFinding::defect);
  return all;
}

std::string Findings::line(std::string_view role, const WaveContext& wave, const isa::Instruction& instruction,
                           std::optional<int> lane) const {
  return fmt::format("\n  {} {}", role, setup_.describe(wave, instruction, lane));
}

}  // namespace gcnsim::sim
