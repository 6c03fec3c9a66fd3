#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "frontend/support/hash.h"

namespace gcnsim::frontend {

// A disk cache of files, keyed by the hash of their inputs. Threads and processes may share one. It never causes a
// failure: a damaged entry counts as missing, and one that cannot be written is dropped.
class Cache {
 public:
  // GCNSIM_CACHE_DIR, or gcnsim under the XDG cache directory. Empty, for no cache, if there is no home.
  static std::filesystem::path default_directory();
  // GCNSIM_CACHE_SIZE, or 1 GiB. Throws InputError.
  static std::uint64_t default_size();

  explicit Cache(std::filesystem::path directory = default_directory(), std::uint64_t max_bytes = default_size());

  std::optional<std::string> find(const Hash& key) const;
  // Stores an entry, and evicts the least recently used ones to make room.
  void store(const Hash& key, std::string_view contents) const;

 private:
  std::filesystem::path path_of(const Hash& key) const;

  std::filesystem::path directory_;
  std::uint64_t shard_bytes_;
};

}  // namespace gcnsim::frontend
