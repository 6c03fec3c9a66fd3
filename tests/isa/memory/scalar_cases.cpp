#include <fmt/format.h>

#include "tests/isa/memory/plain_model.h"
#include "tests/isa/memory/special_cases.h"

namespace gcnsim::test {
namespace {

constexpr int kDataSgpr = 16;

MemoryCase clock_case(const std::string& mnemonic) {
  return {mnemonic + " s[4:5]", [mnemonic](MemoryRig& rig) {
            rig.shader_clock = 0x1'0000'0002;
            rig.real_time = 0x3'0000'0004;
            Snapshot state = rig.snapshot();
            state.s[4] = mnemonic == "s_memtime" ? 2 : 4;
            state.s[5] = state.s[4] - 1;
            return state;
          }};
}

void run_scalar_operation(Snapshot& state, const PlainOperation& operation, Place place, bool returns) {
  const int count = operation.bytes / 4;
  const auto argument = [&](int first) {
    return state.s.at(first) | (count == 2 ? std::uint64_t{state.s.at(first + 1)} << 32 : 0);
  };
  const Snapshot before = state;
  if (operation.intent == isa::Intent::kAtomic) {
    const std::uint64_t old = state.read(place, operation.bytes);
    state.write(place, operation.bytes, operation.combine(old, argument(kDataSgpr), argument(kDataSgpr + count)));
  }
  for (int i = 0; i < count; ++i, place.offset += 4) {
    if (operation.intent == isa::Intent::kStore) state.write(place, 4, state.s.at(kDataSgpr + i));
    if (returns) state.s.at(kDataSgpr + i) = before.read(place, 4);
  }
}

MemoryCase scalar_access_case(const std::string& mnemonic, const PlainOperation& operation, bool glc) {
  const bool scratch = mnemonic.starts_with("s_scratch_");
  const std::string line =
      fmt::format("{} {}, {}, m0{}", mnemonic, register_range('s', kDataSgpr, operation.bytes * operation.arguments()),
                  mnemonic.starts_with("s_buffer_") ? "s[8:11]" : "s[8:9]", glc ? " glc" : "");
  return {line, [=](MemoryRig& rig) {
            const std::uint32_t offset = 64 * rig.below(100);
            const Place place{scratch ? kWaveScratch : kBufferA, offset + 8};
            rig.set_resource((scratch ? rig.wave.scratch_base : rig.address(kBufferA)) + 8, kRegionBytes);
            rig.s(isa::kM0) = scratch ? offset / 64 : offset;
            if (operation.arguments() == 2 && rig.wave.exec() == isa::kAllLanes) {  // a comparison that succeeds
              for (int i = 0; i < operation.bytes; i += 4)
                rig.s(kDataSgpr + (operation.bytes + i) / 4) = rig.dword(kBufferA, place.offset + i);
            }
            Snapshot state = rig.snapshot();
            run_scalar_operation(state, operation, place, glc || operation.intent == isa::Intent::kLoad);
            return state;
          }};
}

}  // namespace

std::vector<MemoryCase> scalar_memory_cases(const std::string& mnemonic) {
  if (mnemonic == "s_memtime" || mnemonic == "s_memrealtime") return {clock_case(mnemonic)};
  if (mnemonic == "s_atc_probe") return {changes_nothing("s_atc_probe 7, s[8:9], 0")};
  if (mnemonic == "s_atc_probe_buffer") return {changes_nothing("s_atc_probe_buffer 7, s[8:11], 0")};
  if (mnemonic.starts_with("s_dcache_discard")) return {changes_nothing(mnemonic + " s[8:9], 0")};
  if (mnemonic.starts_with("s_dcache_")) return {changes_nothing(mnemonic)};
  for (const std::string prefix : {"s_buffer_", "s_scratch_", "s_"}) {
    if (!mnemonic.starts_with(prefix)) continue;
    const std::optional<PlainOperation> operation = plain_operation(mnemonic.substr(prefix.size()));
    if (!operation) break;
    std::vector<MemoryCase> cases{scalar_access_case(mnemonic, *operation, false)};
    if (operation->intent == isa::Intent::kAtomic) cases.push_back(scalar_access_case(mnemonic, *operation, true));
    return cases;
  }
  return {};
}

}  // namespace gcnsim::test
