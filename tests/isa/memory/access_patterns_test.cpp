// The fast paths and the general one, on each host path, against the plain model: results, and the record that
// timing reads.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tests/isa/memory/plain_model.h"
#include "tests/support/assembler.h"

namespace gcnsim::test {
namespace {

enum class Pattern : std::uint8_t {
  kConsecutive,
  kOneLaneAstray,
  kReversed,
  kUniform,
  kStrided,
  kRandom,
  kAtTheEnd,
  kMisaligned
};
constexpr int kPatterns = 8;

// Offsets are clamped to the region, which for private memory folds the wider patterns.
OffsetsByLane make_offsets(MemoryRig& rig, const PlainInstruction& instruction, Pattern pattern) {
  const std::uint32_t bytes = instruction.operation.bytes;
  const bool lds = instruction.mode.prefix == "ds_";
  const std::uint32_t alignment =
      lds || instruction.operation.intent == isa::Intent::kAtomic ? std::bit_ceil(bytes) : std::min(bytes, 4U);
  const std::uint32_t last = instruction.mode.extent() - bytes;
  const std::uint32_t start = rig.below(last / 2);
  const std::uint32_t astray = 1 + rig.below(62);
  OffsetsByLane offsets;
  for (std::uint32_t lane = 0; lane < isa::kLanes; ++lane) {
    const std::array<std::uint32_t, kPatterns> choices{
        start + lane * bytes,        start + (lane == astray ? 0 : lane) * bytes,
        start + (63 - lane) * bytes, start,
        start + lane * 100,          rig.below(last),
        last - (63 - lane) * bytes,  rig.below(last)};
    offsets[lane] = std::min(choices.at(static_cast<int>(pattern)), last);
    if (pattern != Pattern::kMisaligned) offsets[lane] -= offsets[lane] % alignment;
  }
  if (instruction.mode.one_offset) offsets.fill(offsets[0]);
  return offsets;
}

bool honours_low_bits(const PlainInstruction& instruction, isa::Generation generation) {
  if (instruction.operation.intent == isa::Intent::kAtomic) return false;
  if (instruction.mode.prefix == "ds_") return generation == isa::Generation::kGfx9;
  // A stack pointer is added after swizzling, so it must be aligned.
  return generation != isa::Generation::kGfx6 && !(instruction.mode.prefix == "buffer_" && instruction.mode.one_offset);
}

isa::PhysicalAddress physical_address(MemoryRig& rig, Place place) {
  return rig.memory.physical((place.region == kWaveScratch ? rig.wave.scratch_base : rig.address(place.region)) +
                             place.offset);
}

void check_record(MemoryRig& rig, const PlainInstruction& instruction, const OffsetsByLane& offsets, Pattern pattern) {
  const isa::MemoryAccess& record = rig.access;
  const AddressingMode& mode = instruction.mode;
  isa::LaneMask lds_lanes = 0;
  for (const int lane : rig.active_lanes()) {
    const Place first = mode.place(lane, offsets[lane]);
    ASSERT_EQ(record.bytes * record.pieces, instruction.operation.bytes);
    if (first.region == kLds || first.region == kGds) {
      lds_lanes |= isa::LaneMask{1} << lane;
      ASSERT_EQ(record.lds_address[lane], first.offset);
      continue;
    }
    const isa::PhysicalAddress address =
        record.consecutive ? record.address[0] + lane * record.bytes : record.address[lane];
    ASSERT_EQ(address, physical_address(rig, first));
    // A record has one shape for all lanes, and describes whole elements.
    if (mode.regions.size() > 2 || pattern == Pattern::kMisaligned) continue;
    ASSERT_EQ(record.scratch, first.region == kWaveScratch);
    ASSERT_EQ(address + (record.pieces - 1) * record.piece_stride + record.bytes - 1,
              physical_address(rig, mode.place(lane, offsets[lane] + instruction.operation.bytes - 1)));
  }
  ASSERT_EQ(record.lds_lanes, lds_lanes);
  ASSERT_EQ(record.memory_lanes, rig.wave.exec() & ~lds_lanes);
  ASSERT_TRUE(!record.consecutive || record.memory_lanes == isa::kAllLanes);
}

// One instruction for each kind of mover, in each mode.
std::vector<PlainInstruction> sample_instructions(const isa::Target& target) {
  std::vector<std::string> mnemonics{"ds_read_i8",   "ds_read_b32",  "ds_read_b64",   "ds_write_b16",
                                     "ds_write_b32", "ds_write_b64", "ds_add_rtn_u32"};
  if (target.generation != isa::Generation::kGfx6)
    mnemonics.insert(mnemonics.end(), {"ds_read_b96", "ds_read_b128", "ds_write_b96", "ds_write_b128"});
  for (const std::string prefix : {"buffer_", "flat_", "global_", "scratch_"}) {
    for (const char* name : {"load_sshort", "load_dword", "load_dwordx2", "load_dwordx3", "load_dwordx4", "store_byte",
                             "store_dword", "store_dwordx2", "store_dwordx3", "store_dwordx4"}) {
      mnemonics.push_back(prefix + name);
    }
    if (prefix != "scratch_") mnemonics.insert(mnemonics.end(), {prefix + "atomic_add", prefix + "atomic_cmpswap_x2"});
  }
  std::vector<PlainInstruction> instructions;
  for (const std::string& mnemonic : mnemonics) {
    std::ranges::copy_if(plain_instructions(mnemonic, target), std::back_inserter(instructions),
                         [](const PlainInstruction& each) { return each.result != kResultVgpr; });
  }
  return instructions;
}

void check_pattern(MemoryRig& rig, std::size_t index, const PlainInstruction& instruction, Pattern pattern) {
  const std::array<isa::LaneMask, 4> partial_masks{0, isa::LaneMask{1} << rig.below(64),
                                                   isa::kAllLanes >> rig.below(64), rig.random()};
  for (const isa::LaneMask lanes : {isa::kAllLanes, partial_masks.at(rig.below(4))}) {
    SCOPED_TRACE(fmt::format("{}; regions {}, pattern {}, lanes {:#x}", instruction.line(),
                             fmt::join(instruction.mode.regions, " "), static_cast<int>(pattern), lanes));
    rig.scramble();
    rig.set_exec(lanes);
    rig.record_accesses = rig.below(8) != 0;
    const OffsetsByLane offsets = make_offsets(rig, instruction, pattern);
    const Snapshot expected = instruction.arrange(rig, offsets);
    ASSERT_NO_THROW(rig.run_one(index));
    ASSERT_TRUE(rig.matches(expected));
    if (rig.record_accesses) {
      check_record(rig, instruction, offsets, pattern);
    } else {
      ASSERT_EQ(rig.access.memory_lanes | rig.access.lds_lanes, 0);
    }
  }
}

class AccessPatterns : public testing::TestWithParam<const char*> {};

TEST_P(AccessPatterns, AgreeWithThePlainModel) {
  const isa::Generation generation = target_named(GetParam()).generation;
  const std::vector<PlainInstruction> instructions = sample_instructions(target_named(GetParam()));
  std::string source;
  for (const PlainInstruction& instruction : instructions) source += instruction.line() + '\n';
  for (const isa::HostPath path : isa::runnable_paths()) {
    MemoryRig rig(GetParam(), source, path);
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      const int patterns = honours_low_bits(instructions[i], generation) ? kPatterns : kPatterns - 1;
      for (int pattern = 0; pattern < patterns && !HasFailure(); ++pattern) {
        check_pattern(rig, i, instructions[i], static_cast<Pattern>(pattern));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, AccessPatterns, testing::Values("gfx600", "gfx701", "gfx803", "gfx900"),
                         [](const auto& each) { return std::string(each.param); });

}  // namespace
}  // namespace gcnsim::test
