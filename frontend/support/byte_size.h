#pragma once

#include <cstdint>
#include <string_view>

namespace gcnsim::frontend {

// "4096", "64K" or "1.5 GiB". Throws InputError, which names the option.
std::uint64_t parse_byte_size(std::string_view option, std::string_view text);

}  // namespace gcnsim::frontend
