#include "sim/launch/wave_setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/analysis/reach.h"
#include "isa/instruction/operand_codes.h"
#include "isa/memory/address_space.h"
#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

constexpr std::uint32_t field(std::uint32_t word, int low, int width = 1) { return word >> low & ((1U << width) - 1); }

// Fields of COMPUTE_PGM_RSRC2.
struct SystemRegisters {
  explicit SystemRegisters(const Launch& launch) : SystemRegisters(launch.settings.rsrc2, launch.program->target()) {}
  SystemRegisters(std::uint32_t rsrc2, const isa::Target& target)
      : scratch_offset(field(rsrc2, 0) != 0 && !target.has(isa::Feature::kArchitectedScratch)),
        user_sgprs(field(rsrc2, 1, 5)),
        group_ids(field(rsrc2, 7, 3)),
        group_info(field(rsrc2, 10) != 0),
        local_ids(std::min(field(rsrc2, 11, 2) + 1, 3U)),
        id_vgprs(target.has(isa::Feature::kPackedIds) ? 1 : local_ids) {}

  bool scratch_offset;
  std::uint32_t user_sgprs;
  std::uint32_t group_ids;  // a bit for each axis
  bool group_info;
  std::uint32_t local_ids;
  std::uint32_t id_vgprs;  // that hold them
};

// Divides the registers that a wave takes from its SIMD into the two kinds.
isa::VectorAllocation divide_registers(const Launch& launch, int taken) {
  const bool is_unified = launch.program->target().registers.agprs == isa::AgprFile::kUnified;
  const int most_vgprs = is_unified ? std::min(taken, launch.settings.accum_offset()) : taken;
  const int agprs = is_unified ? taken - most_vgprs : taken;
  return {.vgprs = std::clamp(most_vgprs, static_cast<int>(SystemRegisters(launch).id_vgprs), isa::kVgprs),
          .agprs = launch.names_agprs ? std::min(agprs, isa::kAgprs) : 0};
}

isa::Mode initial_mode(std::uint32_t rsrc1) {
  const std::uint32_t rounding_and_denormals = field(rsrc1, 12, 8);
  const std::uint32_t dx10_clamp = field(rsrc1, 21);
  const std::uint32_t ieee = field(rsrc1, 23);
  const std::uint32_t fp16_overflow = field(rsrc1, 26);
  return {rounding_and_denormals | dx10_clamp << 8 | ieee << 9 | fp16_overflow << 23};
}

std::uint32_t low_dword(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_dword(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

// The buffer descriptor for scratch. It interleaves the lanes' dwords, so that a spill is one contiguous access.
std::array<std::uint32_t, 4> scratch_resource(isa::Address base, isa::Generation generation) {
  constexpr std::uint32_t kSwizzle = 1U << 31;
  constexpr std::uint32_t kSelectXyzw = 0xfac;
  constexpr std::uint32_t kFormat32 = 4U << 15;  // from gfx8 on, these bits would extend the stride
  constexpr std::uint32_t kDwordElements = 1U << 19;
  constexpr std::uint32_t kIndexStride64 = 3U << 21;
  constexpr std::uint32_t kAddThreadId = 1U << 23;
  const std::uint32_t format = generation < isa::Generation::kGfx8 ? kFormat32 : 0;
  return {low_dword(base), high_dword(base) | kSwizzle, ~0U,
          kSelectXyzw | format | kDwordElements | kIndexStride64 | kAddThreadId};
}

int item_count(const Dim3& extent) { return static_cast<int>(extent[0] * extent[1] * extent[2]); }

int lanes_of_wave(const Dim3& extent, int index) {
  return std::min(item_count(extent) - index * isa::kLanes, isa::kLanes);
}

}  // namespace

std::uint64_t scratch_bytes_per_wave(const Launch& launch) {
  constexpr std::uint64_t kGranule = 1024;  // the unit of COMPUTE_TMPRING_SIZE
  return round_up(round_up<std::uint64_t>(launch.scratch_bytes, 4) * isa::kLanes, kGranule);
}

bool is_quick_to_clear(const Launch& launch) {
  constexpr int kMostScratchBytes = 2048;
  return launch.scratch_bytes <= kMostScratchBytes;
}

WaveSetup::WaveSetup(const Device& device, const Launch& launch, isa::Machine& machine, isa::Address scratch)
    : launch_(launch),
      machine_(machine),
      footprint_(sim::footprint(device, launch.demand())),
      vector_allocation_(divide_registers(launch, footprint_.vgprs)),
      groups_(launch.groups()),
      group_count_(launch.group_count()),
      scratch_(scratch),
      scratch_stride_(static_cast<std::uint32_t>(scratch_bytes_per_wave(launch))),
      shader_mhz_(std::llround(device.clock_mhz)),
      real_time_mhz_(std::llround(device.real_time_mhz)) {
  prototype_.next = launch.program->at(launch.entry_offset);
  if (prototype_.next == nullptr) throw InputError("the kernel's entry is not at an instruction");
  if (launch.settings.splits_groups()) {
    throw InputError(fmt::format(
        "kernel '{}' lets a group's waves go to different CUs (tg_split), which gcnsim does not model; compile it "
        "without -mtgsplit",
        launch.names.kernel));
  }
  prototype_.machine = &machine;
  prototype_.vgpr_limit = static_cast<std::uint16_t>(vector_allocation_.vgprs);
  machine.host = launch.host;
  prototype_.mode = initial_mode(launch.settings.rsrc1);
  prototype_.scratch_bytes = round_up<std::uint32_t>(launch.scratch_bytes, 4) * isa::kLanes;
  prototype_.has_stack = launch.has_stack;
  limit_sgprs(footprint_.sgprs - device.simd_trap_sgprs);
  set_user_sgprs();
  for (int wave = 0; wave < footprint_.waves; ++wave) full_ids_.push_back(local_ids(launch.local, wave));
}

// Checking each instruction is slow, so only a kernel that could name too high an SGPR pays for it.
void WaveSetup::limit_sgprs(int granted) {
  constexpr int kDescriptorGranule = 8;
  const int described = static_cast<int>(field(launch_.settings.rsrc1, 6, 4) + 1) * kDescriptorGranule;
  const int allocated = std::min(std::max(granted, described), isa::kScalarRegisters);
  prototype_.allocated_sgprs = static_cast<std::uint8_t>(allocated);
  if (launch_.program->sgprs_needed() <= allocated) return;
  const int needed =
      launch_.sgprs_needed ? *launch_.sgprs_needed : isa::find_reach(*launch_.program, *prototype_.next).sgprs_needed;
  prototype_.checks_sgprs = needed > allocated;
}

// A runtime starts the first barrier with a small kernel of its own, so that one wave of each group fills it.
void WaveSetup::reset_global_sync() const {
  machine_.global_sync = {.is_allocated = launch_.is_cooperative};
  machine_.global_sync.resources[0].counter = static_cast<std::uint32_t>(launch_.group_count() - 1);
}

void WaveSetup::set_user_sgprs() {
  const isa::Generation generation = launch_.program->target().generation;
  const std::uint32_t item_scratch = scratch_stride_ / isa::kLanes;
  const auto pointer = [](isa::Address address) { return std::vector{low_dword(address), high_dword(address)}; };
  const auto resource = scratch_resource(scratch_, generation);
  // In the order of the descriptor's enable bits.
  const std::vector<std::vector<std::uint32_t>> items{
      {resource.begin(), resource.end()},
      pointer(launch_.dispatch_packet),
      pointer(launch_.queue),
      pointer(launch_.kernarg),
      pointer(0),  // dispatch id
      generation == isa::Generation::kGfx9 ? pointer(scratch_) : std::vector{0U, item_scratch},
      {item_scratch},
      {groups_[0]},
      {groups_[1]},
      {groups_[2]},
  };
  auto* next = prototype_.sgpr.begin();
  for (int bit = 0; bit < std::ssize(items); ++bit) {
    if (field(launch_.settings.properties, bit) != 0) next = std::ranges::copy(items[bit], next).out;
  }
  const std::size_t preloaded = launch_.settings.preloaded_dwords;
  if (preloaded == 0) return;
  if (next - prototype_.sgpr.begin() + preloaded > SystemRegisters(launch_).user_sgprs)
    throw InputError(fmt::format("kernel '{}' preloads more arguments than its user SGPRs hold", launch_.names.kernel));
  const isa::Address first = launch_.kernarg + sizeof *next * launch_.settings.first_preloaded_dword;
  std::memcpy(next, machine_.memory.bytes(first, sizeof *next * preloaded).data(), sizeof *next * preloaded);
}

WaveSetup::LocalIds WaveSetup::local_ids(const Dim3& extent, int wave) const {
  LocalIds ids{};
  for (int lane = 0; lane < isa::kLanes && wave * isa::kLanes + lane < item_count(extent); ++lane) {
    const auto item = static_cast<std::uint32_t>(wave * isa::kLanes + lane);
    ids[0][lane] = item % extent[0];
    ids[1][lane] = item / extent[0] % extent[1];
    ids[2][lane] = item / extent[0] / extent[1];
  }
  if (!has(isa::Feature::kPackedIds)) return ids;
  constexpr std::uint32_t kBitsOfAnId = 10;
  for (std::uint32_t axis = 1; axis < SystemRegisters(launch_).local_ids; ++axis) {
    for (int lane = 0; lane < isa::kLanes; ++lane) ids[0][lane] |= ids[axis][lane] << kBitsOfAnId * axis;
  }
  return ids;
}

WaveSetup WaveSetup::only(std::vector<std::uint64_t> groups) const {
  WaveSetup part = *this;
  part.group_count_ = groups.size();
  part.chosen_groups_ = std::move(groups);
  return part;
}

WaveSetup WaveSetup::like(const Device& device, const Launch& launch, isa::Machine& machine) const {
  WaveSetup setup(device, launch, machine, scratch_);
  return has_all_groups() ? setup : setup.only(chosen_groups_);
}

Dim3 WaveSetup::group_at(std::uint64_t position) const {
  const std::uint64_t number = chosen_groups_.empty() ? position : chosen_groups_[position];
  const std::uint64_t row = number / groups_[0];
  return {low_dword(number % groups_[0]), low_dword(row % groups_[1]), low_dword(row / groups_[1])};
}

Dim3 WaveSetup::extent_of(const Dim3& group) const {
  Dim3 extent{};
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    extent[axis] = std::min(launch_.local[axis], launch_.global[axis] - group[axis] * launch_.local[axis]);
  }
  return extent;
}

int WaveSetup::waves_in(const Dim3& group) const { return divide_up(item_count(extent_of(group)), isa::kLanes); }

int WaveSetup::lanes_in(const WaveContext& context) const {
  return lanes_of_wave(extent_of(context.group), context.index_in_group);
}

void WaveSetup::start_group(std::vector<std::byte>& lds) const { lds.assign(footprint_.lds_bytes, std::byte{0}); }

void WaveSetup::start_wave(WaveContext& context, const Dim3& group, int index, std::span<std::byte> lds) const {
  const SystemRegisters enabled(launch_);
  const Dim3 extent = extent_of(group);
  const std::uint32_t scratch_offset = context.scratch_slot * scratch_stride_;
  context.group = group;
  context.index_in_group = index;
  context.registers.resize(vector_allocation_.extent());

  isa::Wave& wave = context.wave = prototype_;
  wave.vgpr = context.registers;
  wave.set_mode(wave.mode);
  wave.lds = lds;
  wave.scratch_base = scratch_ + scratch_offset;
  if (has(isa::Feature::kArchitectedScratch))
    wave.set_pair(isa::flat_scratch_register(isa::Generation::kGfx9), wave.scratch_base);
  wave.set_pair(isa::kExec, isa::kAllLanes >> (isa::kLanes - lanes_of_wave(extent, index)));

  std::uint32_t sgpr = enabled.user_sgprs;
  for (int axis = 0; axis < std::ssize(group); ++axis) {
    if (field(enabled.group_ids, axis) != 0) wave.sgpr[sgpr++] = group[axis];
  }
  if (enabled.group_info) wave.sgpr[sgpr++] = (index == 0 ? 1U << 31 : 0) | static_cast<std::uint32_t>(waves_in(group));
  if (enabled.scratch_offset) wave.sgpr[sgpr] = scratch_offset;

  const auto set_ids = [&](const LocalIds& ids) { std::copy_n(ids.begin(), enabled.id_vgprs, wave.vgpr.begin()); };
  if (extent == launch_.local) {
    set_ids(full_ids_[index]);
  } else {
    set_ids(local_ids(extent, index));
  }
}

void WaveSetup::start_cleared_wave(WaveContext& context, const Dim3& group, int index, std::span<std::byte> lds) const {
  std::ranges::fill(std::as_writable_bytes(std::span(context.registers)), std::byte{0});
  start_wave(context, group, index, lds);
  if (const isa::Wave& wave = context.wave; wave.scratch_bytes != 0 && is_quick_to_clear(launch_))
    std::ranges::fill(machine_.memory.bytes(wave.scratch_base, wave.scratch_bytes), std::byte{0});
}

WaveSetup::InitialRegisters WaveSetup::initial_registers() const {
  const SystemRegisters enabled(launch_);
  const std::size_t system_sgprs = std::popcount(enabled.group_ids) + enabled.group_info + enabled.scratch_offset;
  return {.sgprs = enabled.user_sgprs + system_sgprs, .vgprs = enabled.id_vgprs};
}

void WaveSetup::set_clocks(Cycle now) const {
  machine_.shader_clock = now;
  machine_.real_time = now * real_time_mhz_ / shader_mhz_;
}

std::string WaveSetup::source_line(const isa::Instruction& instruction) const {
  return launch_.names.source_line ? launch_.names.source_line(instruction.offset) : "";
}

std::string WaveSetup::describe(const isa::Instruction& instruction) const {
  const std::string line = source_line(instruction);
  const std::string offset = fmt::format("code offset {:#x}", instruction.offset);
  return fmt::format("{}: {}", line.empty() ? offset : fmt::format("{} ({})", line, offset),
                     launch_.program->text(instruction));
}

std::string WaveSetup::describe(const WaveContext& context, const isa::Instruction& instruction,
                                std::optional<int> lane) const {
  return fmt::format("group ({}), wave {}{}, at {}", fmt::join(context.group, ", "), context.index_in_group,
                     lane ? fmt::format(", lane {}", *lane) : "", describe(instruction));
}

std::string WaveSetup::heading(const isa::Instruction* instruction) const {
  const std::string line = instruction != nullptr ? source_line(*instruction) : "";
  return fmt::format("{}{}in kernel '{}': ", line, line.empty() ? "" : ": ", launch_.names.kernel);
}

Fault WaveSetup::located(const Fault& fault, const WaveContext& context) const {
  const isa::Instruction* instruction = context.wave.next - 1;
  // No jump reaches the sentinel after the code, so the instruction before it is the one that ran off the end.
  if (instruction == &launch_.program->instructions().back()) --instruction;
  // A fault of the whole wave is reported for its first active lane.
  const int lane = fault.lane().value_or(std::countr_zero(context.wave.exec()) % isa::kLanes);
  // An assertion names its own line. The instruction that reported it is the device library's.
  const std::string message =
      fault.cause() == Fault::Cause::kAssertion
          ? fmt::format("{}\n  in group ({}), wave {}, lane {}", fault.what(), fmt::join(context.group, ", "),
                        context.index_in_group, lane)
          : fmt::format("{}{}\n  in {}", heading(instruction), fault.what(), describe(context, *instruction, lane));
  return {fault.cause(), message, lane, instruction->offset};
}

}  // namespace gcnsim::sim
