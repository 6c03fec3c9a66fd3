#include "sim/sampling/probe_groups.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/execution/scalar_operands.h"

namespace gcnsim::sim {
namespace {

using isa::Affinity;
using isa::Operand;
using isa::OperandKind;
using Waves = ProbeGroups::Waves;

std::uint32_t dword_of(const isa::Wave& wave, const Operand& operand, int dword, int lane) {
  if (operand.kind == OperandKind::kVector) return wave.vgpr[operand.code + dword][lane];
  if (operand.kind == OperandKind::kScalar) return wave.sgpr[operand.code + dword];
  if (operand.dwords < 2) return isa::read_scalar(wave, operand);
  return static_cast<std::uint32_t>(isa::read_scalar64(wave, operand) >> 32 * dword);
}

template <typename Predicate>
bool holds_in_lanes(isa::LaneMask lanes, Predicate holds) {
  for (; lanes != 0; lanes &= lanes - 1) {
    if (!holds(std::countr_zero(lanes))) return false;
  }
  return true;
}

// Whether `a` and `b` compare alike in all probes. Affine operands keep their sign, so unsigned order covers signed.
bool keeps_order(Waves waves, const Operand& a, const Operand& b, isa::LaneMask lanes) {
  return holds_in_lanes(lanes, [&](int lane) {
    const auto order = [&](const isa::Wave* wave) {
      const auto value = [&](const Operand& of) {
        return std::pair(a.dwords == 2 ? dword_of(*wave, of, 1, lane) : 0, dword_of(*wave, of, 0, lane));
      };
      return value(a) <=> value(b);
    };
    return std::ranges::all_of(waves, [&](const isa::Wave* wave) { return order(wave) == order(waves.front()); });
  });
}

bool keeps_order(Waves waves, const isa::Instruction& instruction, isa::LaneMask lanes) {
  const Operand& first = instruction.src[0].present() ? instruction.src[0] : instruction.dst;
  if (instruction.src[1].present()) return keeps_order(waves, first, instruction.src[1], lanes);
  // The immediate may be sign-extended or zero-extended, so check both.
  const auto immediate = static_cast<std::uint32_t>(instruction.immediate);
  return std::ranges::all_of(std::array{immediate, immediate & 0xffff}, [&](std::uint32_t value) {
    return keeps_order(waves, first, {.kind = OperandKind::kConstant, .dwords = 1, .value = value}, lanes);
  });
}

// The bits of one dword that can differ anywhere in the box, and the value of the others.
struct Bits {
  std::uint32_t varying = 0;
  std::uint32_t value = 0;
};

Bits bits_of(Waves waves, const Operand& operand, int dword, int lane) {
  const std::uint32_t first = dword_of(*waves.front(), operand, dword, lane);
  std::uint32_t differing = 0;
  std::uint32_t steps = 0;
  for (const isa::Wave* wave : waves) {
    differing |= dword_of(*wave, operand, dword, lane) ^ first;
    steps |= dword_of(*wave, operand, dword, lane) - first;
  }
  if (differing == 0) return {.value = first};
  return {(~0U >> std::countl_zero(differing)) & (~0U << std::countr_zero(steps)), first};
}

bool keeps_fields_apart(Waves waves, const isa::Instruction& instruction, isa::LaneMask lanes) {
  const bool shifts = instruction.opcode->affinity == Affinity::kShiftedBitwise;
  const auto in_dword = [&](int dword, int lane) {
    std::array<Bits, 3> all{};
    for (std::size_t index = 0; index < all.size(); ++index)
      all[index] = bits_of(waves, instruction.src[index], dword, lane);
    if (shifts) {
      const std::uint32_t shift = std::exchange(all[1], {}).value % 32;
      all[0] = {all[0].varying << shift, all[0].value << shift};
    }
    for (const Bits& one : all) {
      for (const Bits& other : all) {
        const std::uint32_t met = other.value & one.varying;
        if (&one != &other && ((one.varying & other.varying) != 0 || (met != 0 && met != one.varying))) return false;
      }
    }
    return true;
  };
  return holds_in_lanes(
      lanes, [&](int lane) { return in_dword(0, lane) && (instruction.dst.dwords < 2 || in_dword(1, lane)); });
}

}  // namespace

ProbeGroups::ProbeGroups(const Box& box) : groups_{box.first} {
  for (std::size_t axis = 0; axis < neighbours_.size(); ++axis) {
    for (std::size_t corner = 0, corners = groups_.size(); corner < corners && box.extent(axis) > 1; ++corner) {
      groups_.push_back(groups_[corner]);
      groups_.back()[axis] = box.last[axis];
    }
  }
  for (std::size_t axis = 0; axis < neighbours_.size(); ++axis) {
    Dim3 neighbour = box.first;
    neighbour[axis] += box.extent(axis) > 1 ? 1 : 0;
    neighbours_[axis] = std::ranges::find(groups_, neighbour) - groups_.begin();
    if (neighbours_[axis] == groups_.size()) groups_.push_back(neighbour);
  }
}

bool ProbeGroups::varies(Waves waves, const Operand& operand, isa::LaneMask lanes) {
  if (operand.kind != OperandKind::kVector && operand.kind != OperandKind::kScalar) return false;
  const isa::Wave& first = *waves.front();
  for (const isa::Wave* wave : waves.subspan(1)) {
    for (int code = operand.code; code < operand.code + operand.dwords; ++code) {
      const auto is_same = [&](int lane) { return wave->vgpr[code][lane] == first.vgpr[code][lane]; };
      if (operand.kind == OperandKind::kScalar
              ? wave->sgpr[code] != first.sgpr[code]
              : wave->vgpr[code] != first.vgpr[code] && !holds_in_lanes(lanes, is_same))
        return true;
    }
  }
  return false;
}

Likeness ProbeGroups::check_operands(Waves waves, const isa::Instruction& instruction) {
  const isa::Opcode& row = *instruction.opcode;
  const bool is_vector = isa::is_vector_alu(instruction.encoding());
  const bool crosses_lanes = !is_vector || instruction.modified || row.has(isa::Trait::kSelectsLane);
  const isa::LaneMask read = crosses_lanes ? isa::kAllLanes : waves.front()->exec();
  std::array<bool, 3> source_varies{};
  for (std::size_t index = 0; index < source_varies.size(); ++index) {
    source_varies[index] = varies(waves, instruction.src[index], read);
    if (source_varies[index] && row.signature.src[index] == isa::Type::kMask) return Likeness::kUnknown;
  }
  const bool keeps_old = row.has(isa::Trait::kReadsDestination) || instruction.modified;
  const bool other_varies =
      (keeps_old && varies(waves, instruction.dst, read)) ||
      (row.has(isa::Trait::kReadsVcc) && varies(waves, {isa::kVcc, OperandKind::kScalar, 2}, read));
  if (!other_varies && std::ranges::count(source_varies, true) == 0) return Likeness::kAlike;
  if (instruction.modified) return Likeness::kUnknown;

  const isa::LaneMask lanes = is_vector ? read : 1;
  const auto known_if = [](bool is_known) { return is_known ? Likeness::kAlike : Likeness::kUnknown; };
  const auto alike_if = [](bool is_alike) { return is_alike ? Likeness::kAlike : Likeness::kBoundary; };
  switch (row.affinity) {
    case Affinity::kSum:
      return Likeness::kAlike;
    case Affinity::kProduct:
      return known_if(!source_varies[0] || !source_varies[1]);
    case Affinity::kReversedShift:
      return known_if(!source_varies[0]);
    case Affinity::kShift:
      return known_if(!source_varies[1]);
    case Affinity::kFinalShift:
      return known_if(!source_varies[2]);
    case Affinity::kShiftedBitwise:
      return source_varies[1] ? Likeness::kUnknown : alike_if(keeps_fields_apart(waves, instruction, lanes));
    case Affinity::kBitwise:
      return alike_if(keeps_fields_apart(waves, instruction, lanes));
    case Affinity::kOrder:
      return alike_if(keeps_order(waves, instruction, lanes));
    case Affinity::kNone:
      break;
  }
  return Likeness::kUnknown;
}

bool ProbeGroups::is_affine(std::span<const std::int64_t> values) const {
  for (std::size_t probe = 1; probe < groups_.size(); ++probe) {
    __int128 expected = values.front();
    for (std::size_t axis = 0; axis < neighbours_.size(); ++axis)
      expected += __int128{values[neighbours_[axis]] - values.front()} * (groups_[probe][axis] - groups_.front()[axis]);
    if (values[probe] != expected) return false;
  }
  return true;
}

bool ProbeGroups::is_affine(Waves waves, const Operand& operand) const {
  if (!varies(waves, operand, isa::kAllLanes)) return true;
  return holds_in_lanes(operand.kind == OperandKind::kVector ? waves.front()->exec() : 1, [&](int lane) {
    for (int dword = 0; dword < operand.dwords; ++dword) {
      std::array<std::int64_t, kMostProbeGroups> values{};
      for (std::size_t probe = 0; probe < waves.size(); ++probe) {
        values[probe] = dword_of(*waves[probe], operand, dword, lane);
        if ((values[probe] ^ values.front()) >> 31 != 0) return false;
      }
      if (!is_affine(values)) return false;
    }
    return true;
  });
}

Likeness ProbeGroups::check_results(Waves waves, const isa::Instruction& instruction) const {
  const auto is_in_step = [&first = *waves.front()](const isa::Wave* wave) {
    return wave->next == first.next && wave->exec() == first.exec() && wave->sgpr[isa::kM0] == first.sgpr[isa::kM0];
  };
  const bool is_alike = std::ranges::all_of(waves, is_in_step) && !varies(waves, instruction.sdst, isa::kAllLanes) &&
                        is_affine(waves, instruction.dst);
  return is_alike ? Likeness::kAlike : Likeness::kBoundary;
}

}  // namespace gcnsim::sim
