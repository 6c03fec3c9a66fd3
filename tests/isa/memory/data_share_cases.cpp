#include <fmt/format.h>

#include <bit>

#include "tests/isa/memory/plain_model.h"
#include "tests/isa/memory/special_cases.h"

namespace gcnsim::test {
namespace {

// Offsets count elements, or 64 of them; if they are equal, only the first argument is stored. A result
// overwrites the address, or the second argument.
MemoryCase pair_case(const std::string& mnemonic, std::array<int, 2> offsets) {
  const int bytes = mnemonic.ends_with("b64") ? 8 : 4;
  const int unit = bytes * (mnemonic.find("st64") != std::string::npos ? 64 : 1);
  const bool reads = !mnemonic.starts_with("ds_write");
  const bool writes = !mnemonic.starts_with("ds_read");
  const int result = writes ? kSecondVgpr : 0;
  const std::string data =
      fmt::format(", {}, {}", register_range('v', kDataVgpr, bytes), register_range('v', kSecondVgpr, bytes));
  const std::string line = fmt::format("{} {}v0{} offset0:{} offset1:{}", mnemonic,
                                       reads ? register_range('v', result, 2 * bytes) + ", " : "", writes ? data : "",
                                       offsets[0], offsets[1]);
  return {line, [=](MemoryRig& rig) {
            rig.set_ramp(0, 8 * rig.below(64), bytes);
            // Stores must not overlap, as their order is not defined.
            if (unit == bytes && (writes || rig.below(2) == 0)) rig.set_ramp(0, 16, 200);
            const Snapshot before = rig.snapshot();
            Snapshot state = before;
            for (const int lane : rig.active_lanes()) {
              for (int i = 0; i < 2; ++i) {
                const Place place{kLds, before.v[0][lane] + offsets.at(i) * unit};
                if (reads) state.write_vgprs(result + i * bytes / 4, lane, bytes, before.read(place, bytes));
                if (writes && (i == 0 || offsets[0] != offsets[1]))
                  state.write(place, bytes, before.read_vgprs(i == 0 ? kDataVgpr : kSecondVgpr, lane, bytes));
              }
            }
            return state;
          }};
}

// The argument lies 512 dwords below the target, said in the offset or in the address's top bits.
MemoryCase second_source_case(const std::string& mnemonic, const PlainOperation& operation, bool packed) {
  constexpr std::uint32_t kMinus512 = 0x7e00;
  return {fmt::format("{} v0 offset:{}", mnemonic, packed ? 0x8000 : kMinus512), [=](MemoryRig& rig) {
            rig.set_ramp(0, 4096 + (packed ? kMinus512 << 17 : 0), 8);
            if (operation.atomic == "fadd") {  // at most one NaN in a sum
              for (int lane = 0; lane < isa::kLanes; ++lane) rig.dword(kLds, 2048 + 8 * lane) &= 0xbfffffff;
            }
            Snapshot state = rig.snapshot();
            for (const std::uint32_t lane : rig.active_lanes()) {
              const Place target{kLds, 4096 + 8 * lane};
              const std::uint64_t argument = state.read({kLds, 2048 + 8 * lane}, operation.bytes);
              state.write(target, operation.bytes, operation.combine(state.read(target, operation.bytes), argument, 0));
            }
            return state;
          }};
}

std::vector<MemoryCase> second_source_cases(const std::string& mnemonic) {
  std::string name = mnemonic.substr(3);
  name.erase(name.find("_src2"), 5);
  if (name.starts_with("write")) name.replace(0, 5, "wrxchg");
  const PlainOperation operation = plain_operation(name).value();
  return {second_source_case(mnemonic, operation, false), second_source_case(mnemonic, operation, true)};
}

MemoryCase lane_id_case(const std::string& mnemonic) {
  return {mnemonic + " v4 offset:32", [=](MemoryRig& rig) {
            rig.s(isa::kM0) = 0xabcd'0100;
            Snapshot state = rig.snapshot();
            for (const std::uint32_t lane : rig.active_lanes()) {
              const Place place{kLds, 0x100 + 32 + 4 * lane};
              if (mnemonic.starts_with("ds_read")) state.v[4][lane] = state.read(place, 4);
              state.write(place, 4, state.v[4][lane]);
            }
            return state;
          }};
}

MemoryCase counter_case(const std::string& mnemonic, bool gds) {
  return {mnemonic + " v4 offset:32" + (gds ? " gds" : ""), [=](MemoryRig& rig) {
            rig.s(isa::kM0) = 0x0200'0100;
            const Place place = gds ? Place{kGds, 0x220} : Place{kLds, 0x120};
            Snapshot state = rig.snapshot();
            const std::uint32_t old = state.read(place, 4);
            for (const int lane : rig.active_lanes()) {
              state.v[4][lane] = old;
              state.write(place, 4, state.read(place, 4) + (mnemonic == "ds_append" ? 1 : -1));
            }
            return state;
          }};
}

// Each lane's v4 takes that of the lane which `source` names, from the lane and its v0.
MemoryCase pull_case(const std::string& line, int (*source)(int lane, std::uint32_t address)) {
  return {line, [=](MemoryRig& rig) {
            Snapshot state = rig.snapshot();
            for (const int lane : rig.active_lanes()) {
              const int from = source(lane, rig.v(0)[lane]);
              state.v[4][lane] = (rig.wave.exec() >> from & 1) != 0 ? rig.v(4)[from] : 0;
            }
            return state;
          }};
}

// LLVM's assembler makes the patterns from their descriptions.
std::vector<MemoryCase> swizzle_cases() {
  const auto line = [](const char* pattern) {
    return fmt::format("ds_swizzle_b32 v4, v4 offset:swizzle({})", pattern);
  };
  return {
      pull_case(line("QUAD_PERM, 2, 0, 3, 3"),
                [](int lane, std::uint32_t) { return lane / 4 * 4 + std::array{2, 0, 3, 3}.at(lane % 4); }),
      pull_case(line("BROADCAST, 8, 5"), [](int lane, std::uint32_t) { return lane / 8 * 8 + 5; }),
      pull_case(line("SWAP, 16"), [](int lane, std::uint32_t) { return lane % 32 < 16 ? lane + 16 : lane - 16; }),
      pull_case(line("REVERSE, 32"), [](int lane, std::uint32_t) { return lane / 32 * 32 + 31 - lane % 32; }),
  };
}

MemoryCase push_case() {
  return {"ds_permute_b32 v4, v0, v4 offset:8", [](MemoryRig& rig) {
            Snapshot state = rig.snapshot();
            for (const std::uint32_t lane : rig.active_lanes()) {
              state.v[4][lane] = 0;
              for (const int sender : rig.active_lanes()) {
                if ((rig.v(0)[sender] / 4 + 2) % 64 == lane) state.v[4][lane] = rig.v(4)[sender];
              }
            }
            return state;
          }};
}

}  // namespace

std::vector<MemoryCase> data_share_cases(const std::string& mnemonic) {
  for (const char* stem : {"ds_read2", "ds_write2", "ds_wrxchg2"}) {
    if (mnemonic.starts_with(stem))
      return {pair_case(mnemonic, {3, 17}), pair_case(mnemonic, {21, 1}), pair_case(mnemonic, {4, 5}),
              pair_case(mnemonic, {6, 6})};
  }
  if (mnemonic.find("_src2_") != std::string::npos) return second_source_cases(mnemonic);
  if (mnemonic.ends_with("_addtid_b32")) return {lane_id_case(mnemonic)};
  if (mnemonic == "ds_append" || mnemonic == "ds_consume")
    return {counter_case(mnemonic, false), counter_case(mnemonic, true)};
  if (mnemonic == "ds_swizzle_b32") return swizzle_cases();
  if (mnemonic == "ds_permute_b32") return {push_case()};
  if (mnemonic == "ds_bpermute_b32") {
    return {pull_case("ds_bpermute_b32 v4, v0, v4 offset:8",
                      [](int, std::uint32_t address) { return static_cast<int>(address / 4 + 2) % 64; })};
  }
  if (mnemonic == "ds_nop") return {changes_nothing(mnemonic)};
  return {};
}

}  // namespace gcnsim::test
