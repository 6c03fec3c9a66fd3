#include "isa/encoding/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "isa/encoding/formats.h"
#include "isa/error.h"
#include "isa/instruction/operand_codes.h"
#include "isa/table/table.h"

namespace gcnsim::isa {
namespace {

// The encoding and opcode number that identify a row of the opcode table in machine code.
struct OpcodeSlot {
  static constexpr int kNumbers = 1024;
  static constexpr int kEncodings = static_cast<int>(Encoding::kExport) + 1;

  Encoding encoding;
  int number;

  std::size_t index() const { return static_cast<std::size_t>(encoding) * kNumbers + number; }
};

OpcodeSlot short_vector_slot(MachineWord word) {
  const int number = word.field(30, 25);
  if (number == 0b111111) return {Encoding::kVop1, word.field(16, 9)};
  if (number == 0b111110) return {Encoding::kVopc, word.field(24, 17)};
  return {Encoding::kVop2, number};
}

OpcodeSlot scalar_slot(MachineWord word) {
  const int number = word.field(29, 23);
  if (number == 0b1111111) return {Encoding::kSopp, word.field(22, 16)};
  if (number == 0b1111110) return {Encoding::kSopc, word.field(22, 16)};
  if (number == 0b1111101) return {Encoding::kSop1, word.field(15, 8)};
  if (number >= 0b1100000) return {Encoding::kSopk, word.field(27, 23)};
  return {Encoding::kSop2, number};
}

std::optional<OpcodeSlot> slot_of(MachineWord word, Generation generation) {
  using enum Encoding;
  if (!word.flag(31)) return short_vector_slot(word);
  if (!word.flag(30)) return scalar_slot(word);
  const bool early = generation < Generation::kGfx8;
  const bool gfx9 = generation == Generation::kGfx9;
  const int prefix = word.field(29, 26);
  if (prefix == (early ? 0b0010 : 0b0101)) return OpcodeSlot{kVintrp, word.field(17, 16)};
  if (prefix == (early ? 0b1110 : 0b0001)) return OpcodeSlot{kExport, 0};
  switch (prefix) {
    case 0b0000:
    case 0b0001:
      return OpcodeSlot{kSmem, early ? word.field(26, 22) : word.field(25, 18)};
    case 0b0100:
      if (gfx9 && word.field(25, 23) == 0b111) return OpcodeSlot{kVop3p, word.field(22, 16)};
      return OpcodeSlot{kVop3, word.field(25, early ? 17 : 16)};
    case 0b0110:
      return OpcodeSlot{kDs, early ? word.field(25, 18) : word.field(24, 17)};
    case 0b0111: {
      constexpr std::array kSegments{kFlat, kScratch, kGlobal};
      const std::size_t segment = gfx9 ? word.field(15, 14) : 0;
      if (segment >= kSegments.size()) return std::nullopt;
      return OpcodeSlot{kSegments[segment], word.field(24, 18)};
    }
    case 0b1000:
      return OpcodeSlot{kMubuf, word.field(24, 18)};
    case 0b1010:
      return OpcodeSlot{kMtbuf, word.field(18, early ? 16 : 15)};
    case 0b1100:
      return OpcodeSlot{kMimg, word.field(24, 18)};
    default:
      return std::nullopt;
  }
}

// Where the rows of a one-dword vector encoding start among VOP3's numbers.
std::optional<int> first_vop3_number(Encoding encoding, Generation generation) {
  const bool early = generation < Generation::kGfx8;
  if (encoding == Encoding::kVopc) return 0;
  if (encoding == Encoding::kVop2) return 0x100;
  if (encoding == Encoding::kVop1) return early ? 0x180 : 0x140;
  if (encoding == Encoding::kVintrp && !early) return 0x270;
  return std::nullopt;
}

struct FormatFunctions {
  void (*decode)(Decoding&);
  void (*print)(Printing&);
};

FormatFunctions format_of(const Opcode& row, Generation generation) {
  using enum Encoding;
  if (row.immediate == Immediate::kAttribute) return {decode_interpolation, print_interpolation};
  if (row.cost == Cost::kMatrix) return {decode_matrix, print_matrix};
  switch (row.on(generation).encoding) {
    case kSop1:
    case kSop2:
    case kSopk:
    case kSopc:
    case kSopp:
      return {decode_scalar_alu, print_scalar_alu};
    case kSmem:
      return {decode_scalar_memory, print_scalar_memory};
    case kDs:
      return {decode_data_share, print_data_share};
    case kMubuf:
    case kMtbuf:
      return {decode_buffer, print_buffer};
    case kFlat:
    case kGlobal:
    case kScratch:
      return {decode_flat, print_flat};
    case kMimg:
      return {decode_image, print_image};
    case kExport:
      return {decode_export, print_export};
    default:
      return {decode_vector_alu, print_vector_alu};
  }
}

// Gives at least 1 for every instruction that VSKIP skips, so that step() sends those to step_indirectly().
std::uint16_t count_vgprs_needed(const Instruction& instruction) {
  int needed = instruction.encoding() > Encoding::kSmem ? 1 : 0;
  const auto include = [&needed](const Operand& operand) {
    if (operand.kind == OperandKind::kVector) needed = std::max(needed, operand.code + operand.dwords);
  };
  include(instruction.dst);
  std::ranges::for_each(instruction.src, include);
  return static_cast<std::uint16_t>(needed);
}

std::uint8_t count_sgprs_needed(const Instruction& instruction) {
  int needed = 0;
  const auto include = [&](const Operand& operand) {
    if (operand.kind == OperandKind::kScalar && operand.code < general_sgprs(instruction.generation))
      needed = std::max(needed, operand.code + operand.dwords);
  };
  include(instruction.dst);
  include(instruction.sdst);
  std::ranges::for_each(instruction.src, include);
  return static_cast<std::uint8_t>(needed);
}

bool has_misaligned_pair(const Instruction& instruction) {
  const auto is_misaligned = [](const Operand& operand) {
    return operand.kind == OperandKind::kVector && operand.dwords > 1 && operand.code % 2 != 0;
  };
  return is_misaligned(instruction.dst) || std::ranges::any_of(instruction.src, is_misaligned);
}

// Bytes past the end read as 0.
MachineWord first_word(std::span<const std::byte> code) {
  MachineWord word;
  std::memcpy(&word.bits, code.data(), std::min(code.size(), sizeof word.bits));
  return word;
}

void refuse_unknown_word(Wave& /*wave*/, const Instruction& /*instruction*/) {
  throw Fault("this is not an instruction of the target processor");
}

}  // namespace

Decoder::Decoder(const Target& target, HostPath path)
    : target_(target), path_(path), entries_(OpcodeSlot::kEncodings * OpcodeSlot::kNumbers) {
  for (const Opcode& row : opcode_table().rows()) {
    if (!row.exists_on(target)) continue;
    const Spelling& spelling = row.on(target.generation);
    entries_.at(OpcodeSlot{spelling.encoding, spelling.number}.index()) = {&row, Form::kNative};
    const std::optional<int> first = first_vop3_number(spelling.encoding, target.generation);
    if (first && !row.has(Trait::kNoLongForms)) {
      entries_.at(OpcodeSlot{Encoding::kVop3, *first + spelling.number}.index()) = {&row, Form::kVop3};
    }
  }
}

Instruction Decoder::decode(std::span<const std::byte> code) const {
  const Instruction unknown{.run = refuse_unknown_word, .generation = target_.generation};
  const MachineWord word = first_word(code);
  const std::optional<OpcodeSlot> slot = slot_of(word, target_.generation);
  const auto [row, form] = slot ? entries_[slot->index()] : Entry{};
  if (row == nullptr) return unknown;

  Decoding decoding{.target = target_,
                    .row = *row,
                    .word = word,
                    .instruction = {.run = row->handlers.on(path_),
                                    .cost = row->cost,
                                    .opcode = row,
                                    .generation = target_.generation,
                                    .form = form}};
  format_of(*row, target_.generation).decode(decoding);
  decoding.require(!target_.has(Feature::kAlignedPairs) || !has_misaligned_pair(decoding.instruction));
  if (!decoding.valid || decoding.instruction.size > code.size()) return unknown;
  decoding.instruction.vgprs_needed = count_vgprs_needed(decoding.instruction);
  decoding.instruction.sgprs_needed = count_sgprs_needed(decoding.instruction);
  return decoding.instruction;
}

std::string print(const Target& target, const Instruction& instruction, std::span<const std::byte> code) {
  const MachineWord word = first_word(code);
  if (instruction.opcode == nullptr) return fmt::format(".long {:#010x}", word.first_dword());
  const Opcode& row = *instruction.opcode;
  Printing line{.target = target,
                .instruction = instruction,
                .row = row,
                .word = word,
                .text = row.on(instruction.generation).mnemonic};
  format_of(row, instruction.generation).print(line);
  return line.text;
}

}  // namespace gcnsim::isa
