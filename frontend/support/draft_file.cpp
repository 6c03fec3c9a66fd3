#include "frontend/support/draft_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <random>

#include "frontend/support/descriptor.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".gcnsim-draft-";

std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code absent;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", absent)) return std::nullopt;
  return parse_number<int>(path.filename().native());
}

// Follows symbolic links, but stops at a descriptor: its file must not be replaced, as the shell may append to it.
fs::path end_of_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code absent;
  for (int links = 0; !own_descriptor(path) && fs::is_symlink(path, absent); ++links) {
    if (links == kMostLinks) throw std::system_error(ELOOP, std::generic_category());
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

int open_for_writing(const fs::path& path) {
  // Duplicates the descriptor, so that the write position is shared with what the process prints there.
  const std::optional<int> descriptor = own_descriptor(end_of_links(path));
  return descriptor ? fcntl(*descriptor, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

}  // namespace

std::optional<fs::path> file_behind(const fs::path& path) {
  fs::path end = end_of_links(path);
  if (std::error_code absent; own_descriptor(end) || fs::is_other(path, absent)) return std::nullopt;
  return end;
}

DraftFile::DraftFile(const fs::path& destination) : target_(file_behind(destination)), draft_(destination) {
  if (!target_) return;
  // Adds a random number, since machines that share a folder can have equal process ids.
  draft_ = target_->parent_path() / fmt::format("{}{}-{:x}", kDraftPrefix, getpid(), std::random_device{}());
  cleanup_.emplace([this] { unlink(draft_.c_str()); },
                   [this] { Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)); });
}

DraftFile::~DraftFile() {
  if (target_) unlink(draft_.c_str());
}

void DraftFile::write(std::initializer_list<std::string_view> pieces) const {
  const Descriptor file(open_for_writing(draft_));
  for (const std::string_view piece : pieces) file.write_all(piece);
  // Closes a duplicate to check for errors, since NFS reports a full disk only on closing.
  checked_system_call(close(fcntl(file.number(), F_DUPFD_CLOEXEC, 0)));
}

void DraftFile::commit() const {
  if (!target_) return;
  std::error_code no_permissions;
  const fs::file_status old = fs::status(*target_, no_permissions);
  if (fs::is_regular_file(old)) fs::permissions(draft_, old.permissions() & fs::perms::all, no_permissions);
  fs::rename(draft_, *target_);
}

void remove_abandoned_drafts(const fs::path& folder, std::chrono::seconds age) {
  std::error_code gone;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, gone)) {
    if (!file.path().filename().native().starts_with(kDraftPrefix)) continue;
    if (file.last_write_time(gone) <= fs::file_time_type::clock::now() - age) fs::remove(file, gone);
  }
}

}  // namespace gcnsim::frontend
