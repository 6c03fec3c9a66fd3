#include "frontend/compiler/cache.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "frontend/support/byte_size.h"
#include "frontend/support/draft_file.h"
#include "frontend/support/files.h"
#include "isa/error.h"

namespace gcnsim::frontend {

namespace {

namespace fs = std::filesystem;

// The cache has a folder for each first hex digit of the key, so that eviction scans only a part of it.
constexpr std::uint64_t kShards = 16;

std::string checksum(const Hash& key, std::string_view contents) { return Hash(key).add(contents).hex(); }

void shrink_shard(const fs::path& shard, std::uint64_t max_bytes) {
  struct CachedFile {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  remove_abandoned_drafts(shard, std::chrono::hours(1));
  std::vector<CachedFile> entries;
  std::error_code error;  // another process may remove any of them meanwhile
  for (const fs::directory_entry& file : fs::directory_iterator(shard, error)) {
    const std::uintmax_t bytes = file.file_size(error);
    if (!error) entries.push_back({file.last_write_time(error), bytes, file.path()});
  }
  std::ranges::sort(entries, std::greater(), &CachedFile::used);
  std::uint64_t total = 0;
  for (const CachedFile& entry : entries) {
    total += entry.bytes;
    if (total > max_bytes) fs::remove(entry.path, error);
  }
}

fs::path path_from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

}  // namespace

fs::path Cache::default_directory() {
  if (fs::path chosen = path_from_environment("GCNSIM_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path caches = path_from_environment("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "gcnsim";
  const fs::path home = path_from_environment("HOME");
  return home.empty() ? home : home / ".cache/gcnsim";
}

std::uint64_t Cache::default_size() {
  constexpr const char* kVariable = "GCNSIM_CACHE_SIZE";
  const char* size = std::getenv(kVariable);
  return parse_byte_size(kVariable, size == nullptr || *size == '\0' ? "1G" : size);
}

Cache::Cache(fs::path directory, std::uint64_t max_bytes)
    : directory_(std::move(directory)), shard_bytes_(max_bytes / kShards) {}

// The folder's name holds the format's version, and keeps eviction away from files that are not gcnsim's.
fs::path Cache::path_of(const Hash& key) const {
  return directory_ / ("compiled-v1-" + key.hex().substr(0, 1)) / key.hex();
}

std::optional<std::string> Cache::find(const Hash& key) const try {
  std::error_code error;
  if (directory_.empty() || !fs::exists(path_of(key), error)) return std::nullopt;
  const std::string entry = read_file(path_of(key), shard_bytes_);
  std::string contents = entry.substr(std::min(key.hex().size(), entry.size()));
  if (!entry.starts_with(checksum(key, contents))) return std::nullopt;
  fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), error);
  return contents;
} catch (const InputError&) {
  return std::nullopt;
}

void Cache::store(const Hash& key, std::string_view contents) const try {
  if (directory_.empty() || contents.size() > shard_bytes_) return;
  const fs::path path = path_of(key);
  fs::create_directories(path.parent_path());
  write_file_atomically(path, {checksum(key, contents), contents});
  shrink_shard(path.parent_path(), shard_bytes_);
} catch (const std::runtime_error&) {
  return;  // a read-only home or a full disk must not fail the build
}

}  // namespace gcnsim::frontend
