#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/check/report.h"
#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

// Collects the checks' findings, one for each kind of defect and place in the source.
class Findings {
 public:
  explicit Findings(const WaveSetup& setup) : setup_(setup) {}

  // Counts an occurrence. `explain` is called only for the first.
  void add(Defect defect, const isa::Instruction& instruction, const std::function<std::string()>& explain);
  // One line of an explanation: the instruction's role in the defect, and its location.
  std::string line(std::string_view role, const WaveContext& wave, const isa::Instruction& instruction,
                   std::optional<int> lane = {}) const;

  std::vector<CheckFinding> all() const;

 private:
  const WaveSetup& setup_;
  std::vector<CheckFinding> findings_;
  std::map<std::pair<Defect, std::uint32_t>, std::size_t> by_offset_;
  std::map<std::pair<Defect, std::string>, std::size_t> by_source_line_;
};

}  // namespace gcnsim::sim
