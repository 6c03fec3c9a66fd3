#include "tools/study/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "frontend/support/draft_file.h"
#include "isa/error.h"
#include "tools/experiment/engine.h"
#include "tools/results/reader.h"
#include "tools/results/writer.h"
#include "tools/study/journal.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_output(const fs::path& path, std::string_view objection) {
  throw InputError(fmt::format("{} {}, and was left as it is.\nChoose another --out, or add --overwrite to delete it.",
                               path.string(), objection));
}

std::string objection_to_fingerprint(std::string_view found, std::string_view wanted) {
  if (found == wanted) return {};
  return "holds the results of another study, which differs in " + fingerprint_difference(found, wanted);
}

}  // namespace

StudyOutput::StudyOutput(const Study& study, const StudyInputs& inputs, const fs::path& file, bool overwrite)
    : study_(study), inputs_(inputs), file_(frontend::file_behind(file).value_or(file)) {
  if (fs::exists(file_)) {
    const auto is_output = [&](const fs::path& input) { return fs::exists(input) && fs::equivalent(input, file_); };
    if (!frontend::file_behind(file_) || !fs::is_regular_file(file_) || is_output(study.file) ||
        std::ranges::any_of(inputs.provenance.sources, [&](const auto& source) { return is_output(source.first); }))
      throw InputError(fmt::format("--out needs the name of a results file, not '{}'", file_.string()));
  }
  for (const JournalFile& journal : journals_in(parts_folder())) {
    const std::string objection = objection_to_fingerprint(journal.fingerprint, inputs.provenance.fingerprint);
    if (objection.empty()) continue;
    if (!overwrite) refuse_output(parts_folder(), objection);
    const LockedFile unless_running(journal.path, LockedFile::Sharing::kExclusive);
    fs::remove(journal.path);
  }
  if (!objection_to_file().empty() && inputs.provenance.command == "study")
    failure_of([&] { earlier_ = find_earlier_study(study, read_provenance(file_)); });
  if (const std::string objection = objection_to_file(); !objection.empty()) {
    if (!overwrite) refuse_output(file_, objection);
    fs::remove(file_);
  }
}

fs::path StudyOutput::parts_folder() const { return file_.string() + ".parts"; }

// An empty file, such as mktemp leaves, counts as absent and may be overwritten.
bool StudyOutput::is_merged() const { return fs::exists(file_) && !fs::is_empty(file_) && !holds_earlier_study(); }

bool StudyOutput::holds_earlier_study() const {
  return earlier_ && fs::exists(file_) && read_provenance(file_).fingerprint == earlier_->fingerprint;
}

void StudyOutput::add_earlier_points_to_journal() const {
  // Shard 0 is no run's, so this can go on beside them.
  JournalWriter journal(parts_folder(), inputs_.provenance.fingerprint, {0, 1});
  const JournalReader saved(parts_folder(), inputs_.provenance.fingerprint, study_.size());
  std::size_t next = 0;
  for_each_row(file_, [&](Row row) {
    const std::uint64_t point = earlier_->points.at(next++);
    if (saved.has(point)) return;
    // A new value may have turned an axis of numbers into one of texts.
    for (const Cell& setting : setting_cells(study_.settings(study_.point(point))))
      if (const auto old = std::ranges::find(row.cells, setting.column, &Cell::column); old != row.cells.end())
        *old = setting;
    journal.add(point, value_text(value_in(row.cells, "status")) != kStatusOk, row_line(row));
  });
}

std::string StudyOutput::objection_to_file() const try {
  if (!is_merged()) return {};
  const Provenance found = read_provenance(file_);
  if (found.fingerprint.empty()) return fmt::format("holds the results of a {}", found.command);
  return objection_to_fingerprint(found.fingerprint, inputs_.provenance.fingerprint);
} catch (const InputError&) {
  return "is not a results file that this gcnsim can read";
}

StudyOutput::PointStates StudyOutput::point_states() const {
  PointStates states(study_.size(), PointState::kMissing);
  const bool is_whole = is_merged();
  if (is_whole || holds_earlier_study()) {
    const ResultsTable table = read_points(file_, {"status"});
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::uint64_t point = is_whole ? row : earlier_->points.at(row);
      if (point < states.size())
        states[point] = value_text(table.at(row, "status")) == kStatusOk ? PointState::kDone : PointState::kFailed;
    }
  }
  if (is_whole) return states;
  const JournalReader journals(parts_folder(), inputs_.provenance.fingerprint, states.size());
  for (std::uint64_t point = 0; point < states.size(); ++point)
    if (journals.has(point)) states[point] = journals.has_failed(point) ? PointState::kFailed : PointState::kDone;
  return states;
}

StudyTally StudyOutput::tally(Shard shard) const {
  const PointStates states = point_states();
  StudyTally tally;
  for (std::uint64_t point = shard.number - 1; point < states.size(); point += shard.count) {
    ++tally.points;
    if (states[point] != PointState::kMissing) ++tally.finished;
    if (states[point] == PointState::kFailed) ++tally.failed;
  }
  return tally;
}

std::vector<bool> StudyOutput::finished_points() const {
  std::vector<bool> finished(study_.size(), true);
  if (is_merged()) return finished;
  const PointStates states = point_states();
  for (std::size_t point = 0; point < states.size(); ++point) finished[point] = states[point] != PointState::kMissing;
  return finished;
}

std::vector<int> StudyOutput::incomplete_shards(int count) const {
  const std::vector<bool> finished = finished_points();
  std::set<int> numbers;
  for (std::uint64_t point = 0; point < finished.size(); ++point) {
    if (!finished[point]) numbers.insert(Shard::of_point(point, count).number);
  }
  return {numbers.begin(), numbers.end()};
}

StudyTally StudyOutput::merge(const JobOptions& options) const {
  if (holds_earlier_study()) add_earlier_points_to_journal();
  if (!fs::exists(parts_folder())) {
    if (is_merged()) return tally();
    throw InputError(fmt::format("there is nothing to merge: no shard has made {}", parts_folder().string()));
  }
  StudyTally done;
  {
    const LockedFile lock = lock_journals(parts_folder(), LockedFile::Sharing::kExclusive);
    // Checks the file again, since days may have passed since the study began.
    if (const std::string objection = objection_to_file(); !objection.empty()) refuse_output(file_, objection);
    done = is_merged() ? tally() : write_results(options);
  }
  // Ignores errors in cleaning up, such as a file held open over NFS, since the results are already saved.
  std::error_code ignored;
  fs::remove_all(parts_folder(), ignored);
  return done;
}

StudyTally StudyOutput::write_results(const JobOptions& options) const {
  JournalReader journals(parts_folder(), inputs_.provenance.fingerprint, study_.size());
  const StudyTally done = tally();
  if (done.finished != done.points) refuse_incomplete(done);

  // A killed merge's temporary files are deleted with this folder, or by the next attempt.
  const fs::path drafts = parts_folder() / "merging";
  fs::remove_all(drafts);
  const auto remove_drafts = [&] {
    std::error_code ignored;
    fs::remove_all(drafts, ignored);
  };
  const frontend::SignalCleanup cleanup(remove_drafts, [&] { fs::create_directory(drafts); });
  const fs::path draft = drafts / file_.filename();
  try {
    ResultsWriter writer(draft, inputs_.provenance);
    for (std::uint64_t point = 0; point < done.points; ++point) {
      writer.add(parse_row_line(journals.row(point)));
      writer.add_device(inputs_.unchecked_device(study_.spec(study_.point(point))));
      options.progress("Merging", static_cast<double>(point) / static_cast<double>(done.points));
    }
    writer.finish();
  } catch (const InputError& error) {
    remove_drafts();
    throw std::runtime_error(error.what());  // the place was writable, so the host is at fault
  }
  fs::rename(draft, file_);
  return done;
}

void StudyOutput::refuse_incomplete(const StudyTally& done) const {
  constexpr std::size_t kMostListed = 20;
  int count = 1;
  for (const JournalFile& journal : journals_in(parts_folder())) count = std::max(count, journal.shards);
  const std::vector<int> missing = incomplete_shards(count);
  throw InputError(fmt::format("cannot merge yet: {} of {} finished. These shards of {} are incomplete: {}{}",
                               grouped(done.finished), counted(done.points, "point"), count,
                               fmt::join(std::span(missing).first(std::min(missing.size(), kMostListed)), ", "),
                               missing.size() > kMostListed ? ", ..." : ""));
}

}  // namespace gcnsim::tools
