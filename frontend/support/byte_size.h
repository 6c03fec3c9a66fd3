#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

// "4096", "64K" or "1.5 GiB". Throws InputError, which names the option.
std::uint64_t parse_byte_size(std::string_view option, std::string_view text);

// "44 B", "8 KiB", "21.3 KiB"
std::string byte_size(std::uint64_t bytes);

}  // namespace gcnsim::frontend
