#include "tests/isa/memory/memory_rig.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/error.h"

namespace gcnsim::test {

std::uint64_t Snapshot::read(Place place, int bytes) const {
  std::uint64_t value = 0;
  std::memcpy(&value, &memory.at(place.region).at(place.offset + bytes - 1) - (bytes - 1), bytes);
  return value;
}

void Snapshot::write(Place place, int bytes, std::uint64_t value) {
  std::memcpy(&memory.at(place.region).at(place.offset + bytes - 1) - (bytes - 1), &value, bytes);
}

std::uint64_t Snapshot::read_vgprs(int first, int lane, int bytes) const {
  return v[first][lane] | (bytes == 8 ? std::uint64_t{v[first + 1][lane]} << 32 : 0);
}

void Snapshot::write_vgprs(int first, int lane, int bytes, std::uint64_t value) {
  v[first][lane] = static_cast<std::uint32_t>(value);
  if (bytes == 8) v[first + 1][lane] = value >> 32;
}

MemoryRig::MemoryRig(std::string_view target, std::string_view source, isa::HostPath path)
    : WaveBench(target, source, path) {
  addresses_[kBufferA] = memory.allocate({.name = "argument 'a'", .bytes = kRegionBytes});
  addresses_[kBufferB] = memory.allocate({.name = "argument 'b'", .bytes = kRegionBytes});
  addresses_[kWaveScratch] = isa::kPrivateAperture;
  addresses_[kLds] = isa::kSharedAperture;
  wave.scratch_base =
      memory.allocate({.name = "scratch", .bytes = 3 * kRegionBytes, .contents = isa::Contents::kScratch}) +
      kRegionBytes;
  wave.scratch_bytes = kRegionBytes;
  wave.lds = wave.lds.first(kRegionBytes);
  s(isa::kM0) = ~0U;
}

std::span<std::byte> MemoryRig::bytes(Region region) {
  if (region == kLds || region == kGds) return std::span(region == kLds ? lds : gds).first(kRegionBytes);
  return memory.bytes(region == kWaveScratch ? wave.scratch_base : address(region), kRegionBytes);
}

std::uint32_t& MemoryRig::dword(Region region, std::uint32_t offset) {
  return *reinterpret_cast<std::uint32_t*>(&bytes(region)[offset]);
}

void MemoryRig::set_resource(isa::Address base, std::uint32_t records, std::uint32_t stride, std::uint32_t last_word,
                             bool swizzled) {
  wave.set_pair(kResource, base | std::uint64_t{stride} << 48 | std::uint64_t{swizzled} << 63);
  s(kResource + 2) = records;
  s(kResource + 3) = last_word;
}

void MemoryRig::set_ramp(int index, std::uint32_t first, std::uint32_t step) {
  for (int lane = 0; lane < isa::kLanes; ++lane) v(index)[lane] = first + lane * step;
}

void MemoryRig::set_pointers(int index, isa::Address first, std::int64_t step) {
  for (int lane = 0; lane < isa::kLanes; ++lane) set_v64(index, lane, first + lane * step);
}

std::vector<int> MemoryRig::active_lanes() const {
  std::vector<int> lanes;
  for (int lane = 0; lane < isa::kLanes; ++lane) {
    if ((wave.exec() >> lane & 1) != 0) lanes.push_back(lane);
  }
  return lanes;
}

void MemoryRig::scramble() {
  constexpr std::array<std::uint32_t, 8> kSpecial{0, 0, 1, 0x80000000, 0xffffffff, 0x7ff80000, 0x3f800000, 0xbf800000};
  constexpr std::uint32_t kNoiseDwords = kRegionBytes / 2;
  while (noise_.size() < kNoiseDwords) noise_.push_back(below(2) == 0 ? kSpecial.at(below(8)) : random());
  const auto fill = [&](std::span<std::byte> to) {
    std::memcpy(to.data(), &noise_[below(kNoiseDwords / 2)], to.size());
  };
  for (int region = 0; region < kRegions; ++region) fill(bytes(static_cast<Region>(region)));
  fill(std::as_writable_bytes(wave.vgpr.first(Snapshot::kVgprs)));
  fill(std::as_writable_bytes(std::span(wave.sgpr).first(isa::kM0)));
  s(isa::kM0) = ~0U;
}

Snapshot MemoryRig::snapshot() {
  Snapshot state{.v = {wave.vgpr.data(), wave.vgpr.data() + Snapshot::kVgprs}, .s = wave.sgpr};
  for (int region = 0; region < kRegions; ++region) {
    const std::byte* first = bytes(static_cast<Region>(region)).data();
    state.memory.at(region).assign(first, first + kRegionBytes);
  }
  return state;
}

testing::AssertionResult MemoryRig::matches(const Snapshot& expected) {
  testing::AssertionResult result = testing::AssertionSuccess();
  const auto compare = [&](std::string_view what, const void* got, const void* wanted, std::size_t size) {
    if (std::memcmp(got, wanted, size) == 0) return;
    const auto* first = static_cast<const std::uint32_t*>(got);
    const auto [is, should] = std::mismatch(first, first + size / 4, static_cast<const std::uint32_t*>(wanted));
    result = testing::AssertionFailure() << fmt::format("dword {} of {} is {:#x}, not {:#x}", is - first, what, *is,
                                                        *should);
  };
  constexpr std::array kNames{"a", "b", "scratch", "LDS", "GDS"};
  for (int region = 0; region < kRegions; ++region) {
    compare(kNames.at(region), bytes(static_cast<Region>(region)).data(), expected.memory.at(region).data(),
            kRegionBytes);
  }
  compare("the VGPRs", wave.vgpr.data(), expected.v.data(), Snapshot::kVgprs * sizeof(isa::VectorRegister));
  compare("the SGPRs", wave.sgpr.data(), expected.s.data(), sizeof expected.s);
  return result;
}

void check_memory_cases(std::string_view target, std::span<const MemoryCase> cases) {
  std::string source;
  for (const MemoryCase& each : cases) source += each.line + '\n';
  for (const isa::HostPath path : isa::runnable_paths()) {
    MemoryRig rig(target, source, path);
    ASSERT_EQ(rig.program.instructions()[cases.size()].cost, isa::Cost::kEnd);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}: {}", target, cases[i].line));
      for (const isa::LaneMask lanes : {isa::kAllLanes, rig.random()}) {
        rig.scramble();
        rig.set_exec(lanes);
        const Snapshot expected = cases[i].arrange(rig);
        EXPECT_NO_THROW(rig.run_one(i));
        EXPECT_TRUE(rig.matches(expected));
      }
    }
  }
}

}  // namespace gcnsim::test
