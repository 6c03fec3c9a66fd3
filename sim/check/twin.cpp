#include "sim/check/twin.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "isa/memory/address_space.h"
#include "isa/memory/transfer/lane_blocks.h"
#include "isa/memory/transfer/transfer.h"

namespace gcnsim::sim {
namespace {

using isa::kDwordBytes;
using isa::LaneMask;
using isa::Operand;
using isa::OperandKind;

constexpr Operand kSccOperand{static_cast<std::uint16_t>(isa::Special::kScc), OperandKind::kSpecial, 1};

// Numbers of every sign and size. No byte is even, so none is the zero that the real wave starts with.
void fill_with_garbage(std::span<std::byte> bytes, std::uint32_t seed) {
  for (std::uint32_t at = 0; at + kDwordBytes <= bytes.size(); at += kDwordBytes) {
    const std::uint32_t mixed = (seed + at) * 0x9e3779b1;
    isa::write_unaligned<std::uint32_t>(&bytes[at], (mixed ^ mixed >> 15) | 0x01010101);
  }
}

template <typename Visit>
void for_each_register(const Operand& operand, Visit visit) {
  if (operand.kind != OperandKind::kVector && operand.kind != OperandKind::kScalar) return;
  for (int i = 0; i < operand.dwords; ++i)
    visit(Operand{static_cast<std::uint16_t>(operand.code + i), operand.kind, 1}, i);
}

// The register that an operand stands for, where M0 is added to its number. `position` is as in an index mode.
Operand resolved(Operand operand, int position, const isa::Wave& wave, const isa::Instruction& instruction) {
  constexpr int kDestination = 3;
  const std::uint32_t m0 = wave.sgpr[isa::kM0];
  const bool is_vector = operand.kind == OperandKind::kVector;
  std::uint64_t first = operand.code;
  if (position == kDestination ? instruction.opcode->has(isa::Trait::kRelativeDestination)
                               : position == 0 && instruction.opcode->has(isa::Trait::kRelativeSource)) {
    first += m0;
  } else if (is_vector && wave.mode.indexes_vgprs() && (m0 >> (12 + position) & 1) != 0) {
    first += m0 & 0xff;
  }
  if (first + operand.dwords > (is_vector ? wave.vgpr.size() : wave.sgpr.size())) return {};
  operand.code = static_cast<std::uint16_t>(first);
  return operand;
}

bool has_scratch_base(const isa::Wave& wave, const isa::Instruction& instruction) {
  constexpr isa::Address kAddressBits = (isa::Address{1} << 48) - 1;
  const Operand& base = instruction.src[isa::kBase];
  if (base.kind != OperandKind::kScalar || base.dwords < 2) return false;
  const isa::Buffer* buffer = wave.machine->memory.buffer_near(wave.pair(base.code) & kAddressBits);
  return buffer != nullptr && buffer->contents() == isa::Contents::kScratch;
}

// Of the lanes that take part in an access, those that go to LDS or scratch, of which the twin has its own.
LaneMask lanes_in_own_memory(const isa::Wave& wave, const isa::Instruction& instruction, LaneMask lanes) {
  const isa::Encoding encoding = instruction.encoding();
  if (encoding == isa::Encoding::kDs) return instruction.memory.gds ? 0 : lanes;
  if (encoding != isa::Encoding::kFlat)
    return encoding == isa::Encoding::kScratch || has_scratch_base(wave, instruction) ? lanes : 0;
  LaneMask own = 0;
  isa::for_each_lane(lanes, [&](int lane) {
    const isa::Address aperture = isa::Address{wave.vgpr[instruction.src[isa::kAddress].code + 1][lane]} << 32;
    if (aperture == isa::kSharedAperture || aperture == isa::kPrivateAperture) own |= LaneMask{1} << lane;
  });
  return own;
}

// The bits of each data register that a store of `bytes` takes.
std::uint32_t stored_bits(const isa::Instruction& store, std::uint32_t bytes) {
  const std::uint32_t low_bits = bytes == 1                                                ? 0xff
                                 : bytes == 2 || store.opcode->has(isa::Trait::kD16Format) ? 0xffff
                                                                                           : ~0U;
  return store.opcode->on(store.generation).mnemonic.find("d16_hi") != std::string::npos ? low_bits << 16 : low_bits;
}

// Where the record has a lane's `dword`th dword.
std::uint64_t address_of_dword(const isa::MemoryAccess& record, int lane, int dword) {
  const int piece_dwords = std::max<int>(record.bytes / kDwordBytes, 1);
  const int piece = std::min(dword / piece_dwords, record.pieces - 1);
  const std::uint64_t first = (record.lds_lanes >> lane & 1) != 0 ? record.lds_address[lane]
                              : record.consecutive ? record.address[0] + static_cast<std::uint64_t>(lane) * record.bytes
                                                   : record.address[lane];
  return first + std::int64_t{piece} * record.piece_stride + std::uint64_t{kDwordBytes} * (dword % piece_dwords);
}

}  // namespace

void TwinGroup::start(std::size_t lds_bytes) {
  lds.resize(lds_bytes);
  fill_with_garbage(lds, 1);
  lds_origins.clear();
}

void Twin::start(WaveContext& wave, TwinGroup& group) {
  real_ = &wave;
  group_ = &group;
  twin_.scratch_slot = wave.scratch_slot;
  setup_.start_wave(twin_, wave.group, wave.index_in_group, group.lds);

  isa::Wave& twin = twin_.wave;
  const WaveSetup::InitialRegisters given = setup_.initial_registers();
  const std::uint32_t seed = (wave.group[0] * isa::kLanes + wave.index_in_group) << 16;
  fill_with_garbage(std::as_writable_bytes(twin.vgpr.subspan(given.vgprs)), seed + 2);
  fill_with_garbage(std::as_writable_bytes(std::span(twin.sgpr).first(isa::kExec).subspan(given.sgprs)), seed + 3);
  twin.scc = !real().scc;
  if (twin.scratch_bytes != 0)
    fill_with_garbage(twin.machine->memory.bytes(twin.scratch_base, twin.scratch_bytes), seed);

  vgpr_origins_.assign(twin.vgpr.size(), {});
  sgpr_origins_ = {};
  scc_origin_ = {};
  scratch_origins_.clear();
}

// A scalar register counts for every lane.
LaneMask Twin::differing_lanes(const Operand& one, std::uint32_t bits) const {
  if (one.kind == OperandKind::kScalar)
    return ((real().sgpr[one.code] ^ twin_.wave.sgpr[one.code]) & bits) != 0 ? isa::kAllLanes : 0;
  const isa::VectorRegister& mine = twin_.wave.vgpr[one.code];
  const isa::VectorRegister& theirs = real().vgpr[one.code];
  if (mine == theirs) return 0;
  LaneMask lanes = 0;
  for (int lane = 0; lane < isa::kLanes; ++lane) lanes |= LaneMask{((mine[lane] ^ theirs[lane]) & bits) != 0} << lane;
  return lanes;
}

void Twin::copy_from_real(const Operand& one, LaneMask lanes) {
  if (one.kind == OperandKind::kVector) return isa::copy_row(&twin_.wave.vgpr[one.code], &real().vgpr[one.code], lanes);
  if (lanes != 0) twin_.wave.sgpr[one.code] = real().sgpr[one.code];
}

Origin& Twin::origin_slot(const Operand& one) {
  if (one.kind == OperandKind::kSpecial) return scc_origin_;
  return one.kind == OperandKind::kVector ? vgpr_origins_[one.code] : sgpr_origins_[one.code];
}

// Of a register that differs. If no instruction made it so, this one is the first to read it.
Origin Twin::origin_of(const Operand& one) {
  const Origin& inherited = origin_slot(one);
  return inherited.reader != nullptr ? inherited : Origin{.wave = real_, .reader = instruction_, .operand = one};
}

// The likeliest cause, should the instruction's results differ. It only words a finding, and decides none.
std::optional<Origin> Twin::blame(const isa::RegisterUse& use) {
  const isa::Instruction& instruction = *instruction_;
  const bool crosses_lanes = instruction.form == isa::Form::kDpp || instruction.cost == isa::Cost::kLdsCrossbar ||
                             instruction.opcode->has(isa::Trait::kSelectsLane);
  const LaneMask lanes = crosses_lanes || !isa::is_vector_alu(instruction.encoding()) ? isa::kAllLanes : real().exec();
  std::optional<Origin> found;
  const auto consider = [&](const Operand& one, int /*dword*/) {
    if (!found && (differing_lanes(one) & lanes) != 0) found = origin_of(one);
  };
  for (int i = 0; i < 3; ++i) for_each_register(resolved(instruction.src[i], i, real(), instruction), consider);
  for (const int implied : {isa::kVcc, isa::kVcc + 1, isa::kM0}) {
    if (use.reads.sgprs[implied]) consider(isa::named_sgprs(implied, 1), 0);
  }
  if (!found && instruction.opcode->has(isa::Trait::kReadsScc) && real().scc != twin_.wave.scc)
    found = origin_of(kSccOperand);
  if (found && instruction.src[1].present() && !instruction.opcode->has(isa::Trait::kSelectsLane))
    found->is_copy = false;
  return found;
}

// A fault that the real wave has too is its to throw.
bool Twin::try_step_twin() try {
  twin_.wave.next = instruction_;
  twin_.wave.placement = real().placement;
  isa::step(twin_.wave);
  return true;
} catch (const Fault&) {
  return false;
}

void Twin::step(const isa::RegisterUse& use) {
  instruction_ = real().next;
  const isa::Cost cost = instruction_->cost;
  if (cost == isa::Cost::kRefused || instruction_->vgprs_needed > real().vgpr.size()) return isa::step(real());
  const bool has_address = isa::is_memory(cost) && cost != isa::Cost::kClock && cost != isa::Cost::kLdsCrossbar;
  const bool is_skipped = real().mode.skips_vector() && instruction_->vgprs_needed != 0;
  has_address && !is_skipped ? step_in_memory(use) : step_in_registers(use);
}

void Twin::step_in_registers(const isa::RegisterUse& use) {
  const isa::Instruction& instruction = *instruction_;
  const std::optional<Origin> cause = blame(use);
  const Operand dst = resolved(instruction.dst, 3, real(), instruction);
  const bool went_through = try_step_twin();
  isa::step(real());

  isa::Wave& twin = twin_.wave;
  if (cause) {
    const auto pass_on = [&](const Operand& one, int /*dword*/) {
      if (differing_lanes(one) != 0) origin_slot(one) = *cause;
    };
    for_each_register(dst, pass_on);
    for_each_register(instruction.sdst, pass_on);
    if (instruction.opcode->has(isa::Trait::kWritesScc)) scc_origin_ = *cause;
  }
  const bool same_way = went_through && twin.next == real().next;
  if (same_way && twin.exec() == real().exec() && twin.mode.bits == real().mode.bits) return;

  const LaneMask in_doubt = twin.exec() ^ real().exec();
  const char* consequence = in_doubt != 0 ? "which lanes are active"
                            : same_way    ? "the wave's mode"
                                          : "where the wave goes";
  report(Defect::kUnwrittenValue, cause.value_or(origin_of(dst.present() ? dst : kSccOperand)), consequence, in_doubt);
  twin.set_pair(isa::kExec, real().exec());
  twin.set_mode(real().mode);
}

void Twin::step_in_memory(const isa::RegisterUse& use) {
  using enum isa::Cost;
  const isa::Instruction& instruction = *instruction_;
  const bool is_scalar = instruction.encoding() == isa::Encoding::kSmem;
  const bool is_ds = instruction.encoding() == isa::Encoding::kDs;
  const LaneMask lanes = is_scalar ? 1 : real().exec();

  // A read of LDS cannot fault, so its address matters only if its result does.
  const std::optional<Origin> of_address = instruction.cost == kLdsRead ? blame(use) : std::nullopt;
  if (instruction.cost != kLdsRead) require_same(instruction.src[isa::kAddress], lanes, "an address");
  if (!is_ds && !has_scratch_base(real(), instruction)) require_same(instruction.src[isa::kBase], lanes, "an address");
  require_same(instruction.src[isa::kScalarOffset], lanes, "an address");

  if (use.reads.sgprs[isa::kM0]) require_same(isa::named_sgprs(isa::kM0, 1), lanes, "which part of LDS is reached");

  const LaneMask own = lanes_in_own_memory(real(), instruction, lanes);
  const bool is_store =
      instruction.cost == kVectorStore || instruction.cost == kScalarStore || instruction.cost == kLdsWrite;
  std::vector<std::pair<LaneMask, Origin>> stored;
  for (const Operand& data : {instruction.src[isa::kData], is_ds ? instruction.src[isa::kSecondData] : Operand{}}) {
    if (!is_store) require_same(data, lanes & ~own, "the argument of an atomic");
    for_each_register(own != 0 ? data : Operand{},
                      [&](const Operand& one, int) { stored.emplace_back(differing_lanes(one), origin_of(one)); });
  }

  if (own != 0) {
    if (!is_scalar) twin_.wave.set_pair(isa::kExec, own);
    try_step_twin();
    twin_.wave.set_pair(isa::kExec, real().exec());
  }
  isa::step(real());

  if (is_store) check_stored_value(lanes & ~own);
  pass_origins_to_memory(own, stored);
  const isa::MemoryAccess& record = real().machine->access;
  if (instruction.memory.lds && !is_store) {
    isa::for_each_lane(record.lds_lanes & ~own, [&](int lane) {
      const std::uint32_t address = record.lds_address[lane];
      if (address < real().lds.size()) std::copy_n(&real().lds[address], kDwordBytes, &group_->lds[address]);
    });
    return;
  }
  for_each_register(instruction.dst, [&](const Operand& one, int) { copy_from_real(one, lanes & ~own); });
  take_origins_from_memory(own, of_address);
}

void Twin::require_same(const Operand& operand, LaneMask lanes, std::string_view consequence) {
  for_each_register(operand, [&](const Operand& one, int) {
    const LaneMask differing = differing_lanes(one) & lanes;
    if (differing == 0) return;
    report(Defect::kUnwrittenValue, origin_of(one), consequence, one.kind == OperandKind::kVector ? differing : 0);
    copy_from_real(one, differing);
  });
}

void Twin::check_stored_value(LaneMask lanes) {
  const isa::MemoryAccess& record = real().machine->access;
  const Operand& data = instruction_->src[isa::kData];
  for_each_register(lanes != 0 ? data : Operand{}, [&](const Operand& one, int dword) {
    if (differing_lanes(one) == 0) return;
    const std::uint32_t bits = stored_bits(*instruction_, record.bytes);
    const LaneMask differing = differing_lanes(one, bits) & lanes & ~record.dropped_lanes;
    if (differing == 0) return;
    const Origin origin = origin_of(one);
    // Padding is copied along with the members before it. Every vector of three has some.
    const std::uint32_t first_byte = 0xffU << std::countr_zero(bits);
    const bool may_be_padding =
        origin.is_copy && (differing_lanes({data.code, data.kind, 1}, first_byte) & differing) == 0;
    if (may_be_padding && dword == 3) return;
    report(may_be_padding ? Defect::kUnwrittenPadding : Defect::kUnwrittenValue, origin,
           may_be_padding ? "a part of what is stored, which is harmless if it is padding" : "a value that is stored",
           one.kind == OperandKind::kVector ? differing : 0);
  });
}

void Twin::pass_origins_to_memory(LaneMask lanes, std::span<const std::pair<LaneMask, Origin>> stored) {
  const isa::MemoryAccess& record = real().machine->access;
  for (int dword = 0; dword < std::ssize(stored); ++dword) {
    isa::for_each_lane(stored[dword].first & lanes & (record.lds_lanes | record.memory_lanes), [&](int lane) {
      Origins& origins = (record.lds_lanes >> lane & 1) != 0 ? group_->lds_origins : scratch_origins_;
      origins.insert_or_assign(address_of_dword(record, lane, dword) / kDwordBytes, stored[dword].second);
    });
  }
}

void Twin::take_origins_from_memory(LaneMask lanes, const std::optional<Origin>& of_address) {
  const isa::MemoryAccess& record = real().machine->access;
  for_each_register(lanes != 0 ? instruction_->dst : Operand{}, [&](const Operand& one, int dword) {
    const LaneMask differing = differing_lanes(one) & lanes & (record.lds_lanes | record.memory_lanes);
    if (differing == 0) return;
    const int lane = std::countr_zero(differing);
    const bool in_lds = (record.lds_lanes >> lane & 1) != 0;
    const std::uint64_t address = address_of_dword(record, lane, dword);
    const Origins& origins = in_lds ? group_->lds_origins : scratch_origins_;
    const auto stored = origins.find(address / kDwordBytes);
    const Origin unwritten{.wave = real_,
                           .reader = instruction_,
                           .store = in_lds ? Origin::Store::kLds : Origin::Store::kScratch,
                           .lds_address = static_cast<std::uint32_t>(address)};
    origin_slot(one) = of_address.value_or(stored != origins.end() ? stored->second : unwritten);
  });
}

void Twin::report(Defect defect, const Origin& origin, std::string_view consequence, LaneMask lanes) {
  findings_.add(defect, *origin.reader, [&] {
    std::string what = "private memory";
    if (origin.store == Origin::Store::kLds) what = fmt::format("byte {} of LDS", origin.lds_address);
    if (origin.store == Origin::Store::kRegister) what = isa::operand_text(origin.operand, instruction_->generation);
    const std::optional<int> lane = lanes != 0 ? std::optional(std::countr_zero(lanes)) : std::nullopt;
    const std::string cause = fmt::format("{} is read but was never written, and decides {}", what, consequence);
    if (origin.reader == instruction_) return cause + findings_.line("in", *real_, *instruction_, lane);
    return cause + findings_.line("in", *origin.wave, *origin.reader) +
           findings_.line("it matters in", *real_, *instruction_, lane);
  });
}

}  // namespace gcnsim::sim
