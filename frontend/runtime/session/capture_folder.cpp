#include "frontend/runtime/session/capture_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "frontend/support/descriptor.h"
#include "frontend/support/draft_file.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace fs = std::filesystem;

void remove_capture_drafts(const fs::path& folder) try {
  const Descriptor among_processes(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  checked_system_call(flock(among_processes.number(), LOCK_EX | LOCK_NB));
  for (const std::string_view part : {std::string_view(), Snapshot::kSources, Snapshot::kDevices, Snapshot::kData})
    remove_abandoned_drafts(folder / part, std::chrono::seconds(0));
} catch (const std::system_error&) {
  return;  // the folder is gone, or another program is capturing there and will do this as it ends
}

CaptureFolder::Outcome CaptureFolder::save(const Snapshot& snapshot, const std::string& kernel) {
  const std::scoped_lock among_threads(mutex_);
  if (identities_.contains(snapshot.identity())) return Outcome::kRepeat;
  if (bytes_ + bytes_to_add(snapshot) > max_bytes_ && !names_.empty()) return Outcome::kTooLarge;

  fs::create_directories(path_);
  const Descriptor among_processes(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  checked_system_call(TEMP_FAILURE_RETRY(flock(among_processes.number(), LOCK_EX)));
  notice_other_writers();
  if (identities_.contains(snapshot.identity())) return Outcome::kRepeat;
  const std::uint64_t added = bytes_to_add(snapshot);
  if (bytes_ + added > max_bytes_) return Outcome::kTooLarge;

  for (const auto& [name, file] : snapshot.files) {
    fs::create_directories(path_ / name.parent_path());
    if (!fs::exists(path_ / name)) write_file_atomically(path_ / name, {file.head, file.body});
  }
  // Writes the launch file last, so that it never names missing files, however the program ends.
  constexpr int kMaxNameLetters = 160;
  const std::string name = fmt::format("{:03}-{:.{}}.toml", last_number_ + 1, kernel, kMaxNameLetters);
  write_file_atomically(path_ / name, {snapshot.text});
  ++last_number_;
  bytes_ += added;
  names_.insert(name);
  identities_.insert(snapshot.identity());
  return Outcome::kSaved;
}

void CaptureFolder::notice_other_writers() {
  const std::size_t known = names_.size();
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    const auto number = parse_number<std::uint32_t>(split(name, "-").front());
    if (!number || !name.ends_with(".toml") || !names_.insert(name).second) continue;
    last_number_ = std::max<std::uint64_t>(last_number_, *number);
    identities_.insert(Snapshot{read_text_file(entry.path())}.identity());
  }
  if (names_.size() != known) bytes_ = bytes_on_disk();
}

std::uint64_t CaptureFolder::bytes_on_disk() const {
  std::uint64_t bytes = 0;
  const auto count = [&](const fs::path& file) { bytes += fs::is_regular_file(file) ? fs::file_size(file) : 0; };
  for (const std::string& name : names_) count(path_ / name);
  for (const std::string_view folder : {Snapshot::kSources, Snapshot::kDevices, Snapshot::kData}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_ / folder, absent)) count(entry.path());
  }
  return bytes;
}

std::uint64_t CaptureFolder::bytes_to_add(const Snapshot& snapshot) const {
  std::uint64_t bytes = snapshot.text.size();
  for (const auto& [name, file] : snapshot.files)
    if (!fs::exists(path_ / name)) bytes += file.head.size() + file.body.size();
  return bytes;
}

}  // namespace gcnsim::frontend
