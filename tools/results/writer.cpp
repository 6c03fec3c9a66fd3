#include "tools/results/writer.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>
#include <set>

#include "frontend/support/descriptor.h"
#include "frontend/support/draft_file.h"
#include "tools/results/reader.h"
#include "tools/results/table_writer.h"

namespace gcnsim::tools {
namespace {

using TableWriters = std::map<std::string, TableWriter>;

// The columns that scripts can count on, even if every point failed.
void declare_points(TableWriter& points, const std::vector<std::string>& varied) {
  using enum hdf5::Type;
  points.declare("launch", kText);
  for (const std::string& column : varied) points.declare(column, kInteger);
  points.declare("budget", kInteger);
  for (const char* column : {"status", "kernel"}) points.declare(column, kText);
  for (const char* column : {"vgprs", "cycles", "instructions"}) points.declare(column, kInteger);
  points.declare("seconds", kReal);
}

void write_provenance(const hdf5::Handle& file, const Provenance& provenance) {
  std::vector<std::string> compilers;
  for (const auto& [name, version] : provenance.compilers) compilers.push_back(version);
  const auto write_text = [&](const char* name, const std::string& text) {
    hdf5::write_attribute(file, name, valid_utf8(text));
  };
  hdf5::write_attribute(file, "format_version", std::int64_t{kResultsFormat});
  write_text("gcnsim_version", provenance.version);
  write_text("compiler_version", fmt::format("{}", fmt::join(compilers, "; ")));
  write_text("command", provenance.command);
  write_text("fingerprint", provenance.fingerprint);
  write_text("study", provenance.study);
  hdf5::write_text_list(file, "varied", provenance.varied);
  if (!provenance.axis_values.empty())
    write_text("axis_values", fmt::format("{}", fmt::join(provenance.axis_values, "\n")));
}

// Syncs the file, so that it survives a power cut: a study deletes its journal once the results file is in place.
void flush_to_disk(const std::filesystem::path& path) {
  const frontend::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  frontend::checked_system_call(fsync(file.number()));
}

}  // namespace

// Rows are buffered in an unnamed file beside the destination, since /tmp may be in memory.
struct ResultsWriter::State {
  std::filesystem::path path;
  Provenance provenance;
  std::fstream spool;
  TableWriters tables;
  std::set<std::string> device_ids;
  std::int64_t points = 0;

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
  }

  void check_spool() const {
    if (!spool) refuse(std::generic_category().message(errno));
  }

  // Here `details` may name any table, and `cells` is empty unless it is a point.
  void add(const Row& row) {
    if (!row.cells.empty()) tables["points"].survey(row.cells);
    for (const auto& [table, cells] : row.details) tables[table].survey(cells);
    spool << row_line(row) << '\n';
    check_spool();
  }

  void add_pairs(const std::string& table, const char* key, const char* value,
                 const std::map<std::string, std::string>& pairs) {
    for (const char* column : {key, value}) tables[table].declare(column, hdf5::Type::kText);
    for (const auto& [first, second] : pairs) add({.details = {{table, {{key, first}, {value, second}}}}});
  }

  void write_file(const std::filesystem::path& draft) {
    hdf5::Handle file = hdf5::create_file(draft);
    TableWriters open_tables = std::move(tables);  // so that they close before the file does
    write_provenance(file, provenance);
    for (auto& [name, table] : open_tables) table.create(file, name);
    for (std::string line; std::getline(spool, line);) {
      const Row row = parse_row_line(line);
      if (!row.cells.empty()) open_tables["points"].write(row.cells);
      for (const auto& [table, cells] : row.details) open_tables[table].write(cells);
    }
    if (spool.bad()) check_spool();
    for (auto& [name, table] : open_tables) table.close();
    file.close();
  }
};

ResultsWriter::ResultsWriter(const std::filesystem::path& path, Provenance provenance) try
    : state_(std::make_unique<State>(path, std::move(provenance))) {
  if (!frontend::file_behind(path)) state_->refuse("it is not a regular file");
  const frontend::DraftFile name(path);
  state_->spool.open(name.path(), std::ios::in | std::ios::out | std::ios::trunc);
  state_->check_spool();
  declare_points(state_->tables["points"], state_->provenance.varied);
  state_->tables["devices"].declare("device_id", hdf5::Type::kText);
  state_->add_pairs("sources", "path", "hash", state_->provenance.sources);
  state_->add_pairs("compilers", "name", "version", state_->provenance.compilers);
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), error.code().message()));
}

ResultsWriter::~ResultsWriter() = default;

void ResultsWriter::add(const Row& row) {
  if (row.details.empty()) {
    state_->add(row);
  } else {
    Row numbered = row;
    for (Row::Detail& detail : numbered.details) detail.cells.insert(detail.cells.begin(), {"point", state_->points});
    state_->add(numbered);
  }
  ++state_->points;
}

void ResultsWriter::add_device(const sim::Device& device) {
  if (state_->device_ids.insert(device_id(device)).second)
    state_->add({.details = {{"devices", device_cells(device)}}});
}

void ResultsWriter::finish() try {
  state_->spool.flush().rdbuf()->pubseekpos(0);
  state_->check_spool();
  const frontend::DraftFile draft(state_->path);
  state_->write_file(draft.path());
  flush_to_disk(draft.path());
  draft.commit();
} catch (const hdf5::Error& error) {
  state_->refuse(error.what());
} catch (const std::system_error& error) {
  state_->refuse(error.code().message());
}

}  // namespace gcnsim::tools
