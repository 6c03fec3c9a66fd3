#include "tools/analysis/listing.h"

#include <algorithm>

#include "isa/analysis/liveness.h"

namespace gcnsim::tools {
namespace {

bool is_direct_branch(const isa::Instruction& instruction) {
  return instruction.cost == isa::Cost::kBranch &&
         (instruction.encoding() == isa::Encoding::kSopp || instruction.jump != 0);
}

std::span<const isa::Instruction> instructions_of(const isa::Program& program, const frontend::Function& function) {
  const auto from = [&](std::uint32_t offset) {
    return std::ranges::lower_bound(program.instructions(), offset, {}, &isa::Instruction::offset);
  };
  return {from(function.offset), from(function.offset + function.bytes)};
}

std::vector<frontend::Function> functions_of(const frontend::Build& build, const isa::Liveness& liveness) {
  const frontend::CodeObject& object = *build.object;
  const auto is_reached = [&](const isa::Instruction& instruction) { return liveness.at(instruction) != nullptr; };
  std::vector<frontend::Function> functions{{build.kernel.name, build.kernel.entry_offset, build.kernel.code_bytes}};
  for (const frontend::Function& function : object.functions()) {
    if (std::ranges::count(object.kernels(), function.offset, &frontend::Kernel::entry_offset) != 0) continue;
    if (!liveness.complete || std::ranges::any_of(instructions_of(*object.program(), function), is_reached)) {
      functions.push_back(function);
    }
  }
  std::ranges::sort(functions, {}, &frontend::Function::offset);
  return functions;
}

}  // namespace

std::uint32_t Listing::code_bytes() const {
  std::uint32_t bytes = 0;
  for (const ListedFunction& listed : functions) bytes += listed.function.bytes;
  return bytes;
}

const ListedInstruction& Listing::peak() const {
  const ListedInstruction* peak = nullptr;
  for (const ListedFunction& listed : functions) {
    for (const ListedInstruction& instruction : listed.instructions) {
      if (peak == nullptr || instruction.live_vgprs > peak->live_vgprs) peak = &instruction;
    }
  }
  if (peak == nullptr) throw InputError("kernel '" + build.kernel.name + "' has no instructions");
  return *peak;
}

Listing list_kernel(const frontend::Build& build) {
  const isa::Program& program = *build.object->program();
  const isa::Liveness liveness = isa::analyse_liveness(program, build.kernel.entry_offset);
  Listing listing{.build = build, .liveness_is_complete = liveness.complete};
  for (const frontend::Function& function : functions_of(build, liveness)) {
    ListedFunction& listed = listing.functions.emplace_back(function);
    for (const isa::Instruction& instruction : instructions_of(program, function)) {
      ListedInstruction& line = listed.instructions.emplace_back(instruction.offset, program.text(instruction));
      line.source = build.object->source_line(instruction.offset);
      if (const isa::LivePoint* point = liveness.at(instruction)) line.live_vgprs = point->vgprs;
      if (is_direct_branch(instruction)) line.branch_target = (&instruction + instruction.jump)->offset;
    }
  }
  return listing;
}

}  // namespace gcnsim::tools
