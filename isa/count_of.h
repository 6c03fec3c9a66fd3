#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gcnsim {

// "1 wave", "3 waves"
inline std::string count_of(std::uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace gcnsim
