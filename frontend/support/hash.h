#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

// A 128-bit hash of a sequence of pieces. It is not cryptographic.
class Hash {
 public:
  Hash& add(std::span<const std::byte> bytes);
  Hash& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
  Hash& add(std::uint64_t number) { return add(std::as_bytes(std::span(&number, 1))); }

  std::uint64_t low_bits() const { return low_; }
  std::string hex() const;

  auto operator<=>(const Hash&) const = default;

 private:
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace gcnsim::frontend
