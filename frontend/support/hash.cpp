#include "frontend/support/hash.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>

namespace gcnsim::frontend {

Hash& Hash::add(std::span<const std::byte> bytes) {
  const XXH128_hash_t piece = XXH3_128bits(bytes.data(), bytes.size());
  const std::array<std::uint64_t, 4> chain{low_, high_, piece.low64, piece.high64};
  const XXH128_hash_t next = XXH3_128bits(chain.data(), sizeof chain);
  low_ = next.low64;
  high_ = next.high64;
  return *this;
}

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high_, low_); }

}  // namespace gcnsim::frontend
