#include "frontend/support/byte_size.h"

#include <fmt/core.h>

#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::frontend {

std::uint64_t parse_byte_size(std::string_view option, std::string_view text) {
  const std::string size = lower_case(text);
  const std::string_view digits = std::string_view(size).substr(0, size.find_first_not_of("0123456789."));
  const std::string_view unit = trimmed(std::string_view(size).substr(digits.size()));
  double bytes = parse_number<double>(digits).value_or(0);
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && bytes >= 1 && bytes < 0x1p63) return static_cast<std::uint64_t>(bytes);
    bytes *= 1024;
  }
  throw InputError(fmt::format("{}: '{}' is not a size such as 500K, 64M or 2G", option, text));
}

std::string byte_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGT";
  for (; amount >= 1024 && prefixes.size() > 1; prefixes.remove_prefix(1)) amount /= 1024;
  return fmt::format("{:.{}g} {}iB", amount, amount < 999 ? 3 : 4, prefixes.front());
}

}  // namespace gcnsim::frontend
