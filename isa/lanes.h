#pragma once

#include <array>
#include <cstdint>

namespace gcnsim::isa {

inline constexpr int kLanes = 64;

using LaneMask = std::uint64_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

template <typename T>
struct alignas(64) Lanes : std::array<T, kLanes> {};

using VectorRegister = Lanes<std::uint32_t>;

}  // namespace gcnsim::isa
