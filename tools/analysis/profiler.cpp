#include "tools/analysis/profiler.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "isa/lanes.h"
#include "tools/analysis/spill_code.h"

namespace gcnsim::tools {
namespace {

bool obeys_exec(const isa::Instruction& instruction) {
  if (instruction.opcode == nullptr || instruction.opcode->has(isa::Trait::kSelectsLane)) return false;
  if (instruction.cost == isa::Cost::kMatrix) return false;
  return instruction.encoding() > isa::Encoding::kSmem && instruction.cost != isa::Cost::kVectorCache;
}

Costs costs_from(const sim::Tally& tally, const isa::Instruction& instruction) {
  const bool is_vector = obeys_exec(instruction);
  return {.count = tally.executions,
          .stalls = tally.stalls,
          .caused_wait = std::reduce(tally.awaited.begin(), tally.awaited.end()),
          .vector_count = is_vector ? tally.executions : 0,
          .active_lanes = is_vector ? tally.executions * isa::kLanes - tally.idle_lanes : 0,
          .lds_conflict_cycles = tally.lds_conflict_cycles,
          .cache_lines = tally.cache_lines};
}

class LineSums {
 public:
  void add(const ProfiledInstruction& instruction, const sim::Tally& tally) {
    const std::optional<frontend::SourceLine>& source = instruction.code.source;
    ProfiledLine& line = lines_[source ? std::pair(source->file, source->line) : Place()];
    line.source = source;
    line.costs += instruction.costs;
    if (is_spill(instruction.origin)) line.spill_cycles += instruction.costs.blamed_cycles();
    for (std::size_t reason = 0; reason < sim::kStallReasons; ++reason) {
      line.blamed[reason] +=
          (is_wait_for_access(static_cast<sim::Stall>(reason)) ? tally.awaited : tally.stalls)[reason];
    }
  }

  std::vector<ProfiledLine> hottest_first() const {
    std::vector<ProfiledLine> lines;
    lines.reserve(lines_.size());
    for (const auto& [place, line] : lines_) lines.push_back(line);
    std::ranges::stable_sort(lines, std::greater(),
                             [](const ProfiledLine& line) { return line.costs.blamed_cycles(); });
    return lines;
  }

 private:
  using Place = std::pair<std::string, int>;

  std::map<Place, ProfiledLine> lines_;
};

// Adds executed instructions that lie outside every function, as hand-written code may run past its function's end.
void list_strays(Listing& listing, std::span<const sim::Tally> tallies) {
  const isa::Program& program = *listing.build.object->program();
  std::vector<bool> is_listed(program.code_bytes() + 1);
  for (const ListedFunction& listed : listing.functions) {
    for (const ListedInstruction& instruction : listed.instructions) is_listed[instruction.offset] = true;
  }
  ListedFunction strays{.function = {.name = "(outside any function)"}};
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const isa::Instruction& instruction = program.instructions()[index];
    const bool was_reached = tallies[index].executions != 0 || tallies[index].stalls != sim::Tally{}.stalls;
    if (was_reached && !is_listed[instruction.offset]) {
      strays.instructions.push_back({.offset = instruction.offset,
                                     .text = program.text(instruction),
                                     .source = listing.build.object->source_line(instruction.offset)});
    }
  }
  if (!strays.instructions.empty()) listing.functions.push_back(std::move(strays));
}

}  // namespace

Profile profile_code(const frontend::Build& build, std::span<const sim::Tally> tallies) {
  Profile profile{.listing = list_kernel(build)};
  list_strays(profile.listing, tallies);
  const std::vector<Origin> origins = find_origins(profile.listing, tallies);
  // Two symbols may cover the same code.
  std::map<std::uint32_t, const ListedInstruction*> by_offset;
  for (const ListedFunction& listed : profile.listing.functions) {
    for (const ListedInstruction& code : listed.instructions) by_offset.emplace(code.offset, &code);
  }

  const std::span<const isa::Instruction> program = build.object->program()->instructions();
  LineSums lines;
  for (const auto& [offset, code] : by_offset) {
    const std::size_t index =
        std::ranges::lower_bound(program, offset, {}, &isa::Instruction::offset) - program.begin();
    const ProfiledInstruction& instruction =
        profile.instructions.emplace_back(*code, origins[index], costs_from(tallies[index], program[index]));
    profile.total += instruction.costs;
    lines.add(instruction, tallies[index]);
  }
  profile.lines = lines.hottest_first();
  return profile;
}

}  // namespace gcnsim::tools
