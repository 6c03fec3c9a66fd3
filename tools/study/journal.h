#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/support/descriptor.h"
#include "frontend/support/stopwatch.h"
#include "tools/study/shard.h"

// A journal is a shard's finished points, a line each: "CHECKSUM POINT ok|failed ROW". Its name has the format's
// version and the study's fingerprint. A line that was cut short fails its checksum, and its point runs again.
namespace gcnsim::tools {

// A file, made if need be, with a lock that lasts until it is closed or the process dies.
class LockedFile {
 public:
  enum class Sharing : std::uint8_t { kShared, kExclusive };
  // Throws InputError if another process is in the way.
  LockedFile(const std::filesystem::path& path, Sharing sharing);

  int number() const { return file_.number(); }

 private:
  frontend::Descriptor file_;
};

struct JournalFile {
  std::filesystem::path path;
  std::string fingerprint;
  int shards = 1;  // in the split that it is part of
};

// In the order of their names. None if there is no such folder.
std::vector<JournalFile> journals_in(const std::filesystem::path& folder);

// Held shared by every writer in a folder, and exclusively by a merge.
LockedFile lock_journals(const std::filesystem::path& folder, LockedFile::Sharing sharing);

class JournalWriter {
 public:
  // Throws InputError if the same shard is running, or a merge.
  JournalWriter(const std::filesystem::path& folder, std::string_view fingerprint, Shard shard);

  // Any thread may call. Throws std::system_error if the disk is full.
  void add(std::uint64_t point, bool failed, std::string_view row);
  // Waits until the lines are on the disk.
  void flush() const;

 private:
  void append(std::string_view text) const;

  std::filesystem::path path_;
  LockedFile folder_lock_;
  LockedFile file_;
  std::mutex mutex_;
  frontend::Stopwatch since_flush_;
};

// Finds each point's row among all of a folder's journals, in eight bytes of memory a point.
class JournalReader {
 public:
  JournalReader(const std::filesystem::path& folder, std::string_view fingerprint, std::uint64_t points);

  bool has(std::uint64_t point) const { return places_[point].is_finished != 0; }
  bool has_failed(std::uint64_t point) const { return places_[point].has_failed != 0; }
  // Valid until the next call.
  std::string_view row(std::uint64_t point);

 private:
  struct Place {
    std::uint64_t is_finished : 1;
    std::uint64_t has_failed : 1;
    std::uint64_t journal : 20;
    std::uint64_t offset : 42;
  };

  void scan(std::size_t journal);

  std::vector<JournalFile> journals_;
  std::vector<Place> places_;
  std::map<std::size_t, std::ifstream> open_journals_;
  std::string line_;
};

}  // namespace gcnsim::tools
