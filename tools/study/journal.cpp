#include "tools/study/journal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "frontend/support/hash.h"
#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::tools {
namespace {

constexpr std::string_view kJournalExtension = ".journal-v1";

template <typename Result>
Result checked_access(Result result, std::string_view action, const std::filesystem::path& path) {
  if (result >= 0) return result;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), fmt::format("cannot {} {}", action, path.string()));
}

std::string line_checksum(std::string_view text) {
  return fmt::format("{:016x}", frontend::Hash().add(text).low_bits());
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

}  // namespace

LockedFile::LockedFile(const std::filesystem::path& path, Sharing sharing)
    : file_(checked_access(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666), "write", path)) {
  // Goes on if the file system has no locks, as on some clusters. The checksums still catch damaged rows.
  if (flock(number(), (sharing == Sharing::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(
        fmt::format("another gcnsim is still working in {}; try again when it has ended", path.parent_path().string()));
}

std::vector<JournalFile> journals_in(const std::filesystem::path& folder) {
  std::vector<JournalFile> journals;
  if (!std::filesystem::is_directory(folder)) return journals;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() != kJournalExtension) continue;
    const auto shards = frontend::parse_number<int>(frontend::text_after(path.filename().native(), "-of-", "."));
    journals.push_back({path, path.stem().stem(), shards.value_or(1)});
  }
  std::ranges::sort(journals, {}, &JournalFile::path);
  return journals;
}

LockedFile lock_journals(const std::filesystem::path& folder, LockedFile::Sharing sharing) {
  std::filesystem::create_directory(folder);
  return {folder / "lock", sharing};
}

JournalWriter::JournalWriter(const std::filesystem::path& folder, std::string_view fingerprint, Shard shard)
    : path_(folder / fmt::format("{}.{}-of-{}{}", fingerprint, shard.number, shard.count, kJournalExtension)),
      folder_lock_(lock_journals(folder, LockedFile::Sharing::kShared)),
      file_(path_, LockedFile::Sharing::kExclusive) {
  // Starts a new line, so that a line cut short by a crash cannot spoil the next.
  if (std::filesystem::file_size(path_) != 0) append("\n");
}

void JournalWriter::add(std::uint64_t point, bool failed, std::string_view row) {
  constexpr double kSecondsBetweenFlushes = 10;
  const std::string entry = fmt::format("{} {} {}", point, failed ? "failed" : "ok", row);
  const std::string line = line_checksum(entry) + ' ' + entry + '\n';
  std::unique_lock lock(mutex_);
  append(line);
  if (since_flush_.seconds() < kSecondsBetweenFlushes) return;
  since_flush_ = {};
  lock.unlock();
  flush();
}

void JournalWriter::flush() const { checked_access(fdatasync(file_.number()), "write", path_); }

void JournalWriter::append(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file_.number(), text.data(), text.size()));
    text.remove_prefix(checked_access(written, "write", path_));
  }
}

JournalReader::JournalReader(const std::filesystem::path& folder, std::string_view fingerprint, std::uint64_t points)
    : journals_(journals_in(folder)), places_(points) {
  for (std::size_t journal = 0; journal < journals_.size(); ++journal) {
    if (journals_[journal].fingerprint == fingerprint) scan(journal);
  }
}

void JournalReader::scan(std::size_t journal) {
  std::ifstream stream(journals_[journal].path, std::ios::binary);
  for (std::uint64_t end = 0; std::getline(stream, line_); ++end) {
    end += line_.size();
    std::string_view rest = line_;
    if (const std::string_view checksum = take_word(rest); checksum != line_checksum(rest)) continue;
    const std::uint64_t point = frontend::parse_number<std::uint64_t>(take_word(rest)).value_or(places_.size());
    const bool failed = take_word(rest) == "failed";
    if (point < places_.size()) places_[point] = {true, failed, journal, end - rest.size()};
  }
  checked_access(stream.eof() ? 0 : -1, "read", journals_[journal].path);
}

std::string_view JournalReader::row(std::uint64_t point) {
  constexpr std::size_t kMostOpenJournals = 256;
  if (open_journals_.size() > kMostOpenJournals) open_journals_.erase(std::prev(open_journals_.end()));
  const std::size_t journal = places_[point].journal;
  const std::filesystem::path& path = journals_[journal].path;
  std::ifstream& stream = open_journals_.try_emplace(journal, path, std::ios::binary).first->second;
  stream.seekg(static_cast<std::streamoff>(places_[point].offset));
  checked_access(std::getline(stream, line_) ? 0 : -1, "read", path);
  return line_;
}

}  // namespace gcnsim::tools
