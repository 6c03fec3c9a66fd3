#pragma once

#include <string>
#include <string_view>

#include "isa/error.h"

namespace gcnsim::frontend {

// "a.toml:3: cause". An empty place leaves the cause alone.
inline std::string with_place(std::string_view place, std::string_view cause) {
  return place.empty() ? std::string(cause) : std::string(place) + ": " + std::string(cause);
}

// Runs `work`, and puts a file, a line or an option before the message of any InputError from it.
template <typename Work>
auto at_place(std::string_view place, Work&& work) try {
  return work();
} catch (const InputError& error) {
  throw InputError(with_place(place, error.what()));
}

}  // namespace gcnsim::frontend
