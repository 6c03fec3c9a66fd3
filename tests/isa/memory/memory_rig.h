#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/support/wave_bench.h"

namespace gcnsim::test {

// The memories of a MemoryRig.
enum Region : std::uint8_t { kBufferA, kBufferB, kWaveScratch, kLds, kGds };
inline constexpr int kRegions = 5;
inline constexpr std::uint32_t kRegionBytes = 16 << 10;

struct Place {
  Region region;
  std::uint32_t offset;
};

// All that a memory instruction may change.
struct Snapshot {
  static constexpr int kVgprs = 16;

  std::vector<isa::VectorRegister> v;
  std::array<std::uint32_t, isa::kScalarRegisters> s;
  std::array<std::vector<std::byte>, kRegions> memory;

  // Little-endian values of up to 8 bytes.
  std::uint64_t read(Place place, int bytes) const;
  void write(Place place, int bytes, std::uint64_t value);
  std::uint64_t read_vgprs(int first, int lane, int bytes) const;
  void write_vgprs(int first, int lane, int bytes, std::uint64_t value);
};

// A wave with two buffers, LDS, GDS, and the middle third of a scratch buffer.
class MemoryRig : public WaveBench {
 public:
  // Where set_resource() puts its descriptor.
  static constexpr int kResource = 8;
  // In its last word: components in order; 32-bit integers; scratch's element size, index stride and add-TID.
  static constexpr std::uint32_t kIdentitySelect = 07654;
  static constexpr std::uint32_t kPlainFormat = kIdentitySelect | 4 << 12 | 4 << 15;
  static constexpr std::uint32_t kScratchFormat = kPlainFormat | 1 << 19 | 3 << 21 | 1 << 23;

  MemoryRig(std::string_view target, std::string_view source, isa::HostPath path = isa::best_host_path());

  // As FLAT instructions see it.
  isa::Address address(Region region) const { return addresses_.at(region); }
  std::span<std::byte> bytes(Region region);
  std::uint32_t& dword(Region region, std::uint32_t offset);

  void set_resource(isa::Address base, std::uint32_t records, std::uint32_t stride = 0,
                    std::uint32_t last_word = kPlainFormat, bool swizzled = false);
  // Sets a register to `first`, `first + step` and so on.
  void set_ramp(int index, std::uint32_t first, std::uint32_t step);
  void set_pointers(int index, isa::Address first, std::int64_t step);
  std::vector<int> active_lanes() const;

  // Gives memory and registers seeded values, many of them special as integers or as floats.
  void scramble();
  std::uint32_t below(std::uint32_t limit) { return random() % limit; }
  Snapshot snapshot();
  testing::AssertionResult matches(const Snapshot& expected);

  std::mt19937_64 random;

 private:
  std::array<isa::Address, kRegions> addresses_{};
  std::vector<std::uint32_t> noise_;
};

// One line of assembly. `arrange` prepares the rig, and returns the state that the line must leave.
struct MemoryCase {
  std::string line;
  std::function<Snapshot(MemoryRig&)> arrange;
};

// Runs each case on each host path, under a full mask and a random one, and adds a failure for each mismatch.
void check_memory_cases(std::string_view target, std::span<const MemoryCase> cases);

}  // namespace gcnsim::test
