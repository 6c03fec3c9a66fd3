#pragma once

#include <cstdint>

// The limits on input, which docs/reference/limits.md lists. Each is far above real use, and is checked before the
// work that it bounds. Those that follow from the simulator's own structure are declared with it.
namespace gcnsim::frontend {

inline constexpr std::uint64_t kMaxTextFileBytes = std::uint64_t{64} << 20;
inline constexpr std::uint64_t kMaxBinaryBytes = std::uint64_t{2} << 30;
inline constexpr std::uint64_t kMaxTomlBytes = std::uint64_t{1} << 20;
inline constexpr int kMaxTomlKeyParts = 16;
inline constexpr std::uint64_t kMaxNpyHeaderBytes = std::uint64_t{64} << 10;
inline constexpr std::uint64_t kMaxNpyAxes = 64;

inline constexpr int kGridItemsExponent = 40;  // a grid has at most 2 to this power
inline constexpr std::uint64_t kMaxLaunchBufferBytes = std::uint64_t{64} << 30;
inline constexpr int kMaxLdsRequestBytes = 16 << 20;

inline constexpr std::uint64_t kMaxSweepPoints = 10'000;
inline constexpr std::uint64_t kMaxStudyLaunches = 100'000;
inline constexpr std::uint64_t kMaxStudyPoints = 10'000'000;
inline constexpr int kMaxShards = 10'000;
inline constexpr int kMaxJobs = 65'536;

}  // namespace gcnsim::frontend
