#include "isa/instruction/program.h"

#include <algorithm>
#include <limits>

#include "isa/encoding/decoder.h"
#include "isa/error.h"

namespace gcnsim::isa {
namespace {

constexpr std::uint32_t kNoInstruction = std::numeric_limits<std::uint32_t>::max();

void refuse_to_pass_the_end(Wave& /*wave*/, const Instruction& /*instruction*/) {
  throw Fault("the wave ran past the end of the code without reaching s_endpgm");
}

}  // namespace

Program::Program(const Target& target, std::span<const std::byte> code, std::span<const std::uint32_t> entries,
                 HostPath path, std::span<const Gap> gaps)
    : target_(&target), code_(code.begin(), code.end()), index_by_dword_(code.size() / 4, kNoInstruction) {
  const auto end = static_cast<std::uint32_t>(index_by_dword_.size() * 4);
  std::vector<std::uint32_t> stops(entries.begin(), entries.end());
  stops.push_back(end);
  for (const Gap& gap : gaps) stops.push_back(gap.begin);
  std::ranges::sort(stops);

  const Decoder decoder(target, path);
  std::uint32_t offset = 0;
  for (const std::uint32_t stop : stops) {
    while (offset + 4 <= std::min(stop, end)) {
      if (!gaps.empty() && offset >= gaps.front().begin) {
        instructions_.push_back({.run = refuse_to_pass_the_end, .offset = offset, .generation = target.generation});
        offset = std::max(offset + 4, (gaps.front().end + 3) / 4 * 4);
        gaps = gaps.subspan(1);
        continue;
      }
      index_by_dword_[offset / 4] = static_cast<std::uint32_t>(instructions_.size());
      Instruction& instruction =
          instructions_.emplace_back(decoder.decode(code.first(std::min(stop, end)).subspan(offset)));
      instruction.offset = offset;
      offset += instruction.size;
      sgprs_needed_ = std::max<int>(sgprs_needed_, instruction.sgprs_needed);
    }
  }
  instructions_.push_back({.run = refuse_to_pass_the_end, .offset = end, .generation = target.generation});

  for (Instruction& branch : instructions_) {
    if (branch.opcode == nullptr || branch.opcode->immediate != Immediate::kBranchOffset) continue;
    const Instruction* destination = at(std::int64_t{branch.offset} + branch.size + branch.immediate * 4);
    branch.jump = static_cast<std::int32_t>((destination != nullptr ? destination : &instructions_.back()) - &branch);
  }
}

const Instruction* Program::at(std::uint64_t offset) const {
  if (offset % 4 != 0 || offset / 4 >= index_by_dword_.size()) return nullptr;
  const std::uint32_t index = index_by_dword_[offset / 4];
  return index == kNoInstruction ? nullptr : &instructions_[index];
}

Program Program::with_handlers(const std::function<Handler(const Instruction&)>& choose) const {
  Program copy = *this;
  for (std::size_t index = 0; index < instructions_.size(); ++index)
    copy.instructions_[index].run = choose(instructions_[index]);
  return copy;
}

std::string Program::text(const Instruction& instruction) const {
  if (&instruction == &instructions_.back()) return "; end of the code";
  return print(*target_, instruction, std::span(code_).subspan(instruction.offset));
}

}  // namespace gcnsim::isa
