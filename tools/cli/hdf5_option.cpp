#include "tools/cli/hdf5_option.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/support/draft_file.h"
#include "tools/cli/output_files.h"
#include "tools/results/reader.h"
#include "tools/results/writer.h"

namespace gcnsim::tools {
namespace {

void refuse_to_destroy(const std::filesystem::path& path) try {
  if (!is_regular_file(path) || is_empty(path)) return;
  const std::string command = read_provenance(path).command;
  if (command != "run" && command != "sweep")
    throw InputError(
        fmt::format("{} holds the results of a {}", path.string(), command == "tune" ? "search" : command));
} catch (const InputError& error) {
  throw InputError(fmt::format("--hdf5: {}. To keep it, name another file; or else remove it.", error.what()));
}

std::string operand_stem(const Arguments& arguments) {
  return std::filesystem::path(arguments.operands.front()).stem();
}

void save_rows(const Arguments& arguments, const frontend::ParsedLaunch& spec, Provenance provenance,
               const sim::Device& device, const std::vector<Row>& rows) {
  const std::filesystem::path path = arguments.value("hdf5").value();
  provenance.add_source(arguments.operands.front());
  provenance.add_launch(spec.compile);
  for (const std::shared_ptr<const frontend::Request>& other : spec.run.with) provenance.add_launch(other->compile);
  ResultsWriter writer(path, std::move(provenance));
  writer.add_device(device);
  for (const Row& row : rows) writer.add(row);
  refuse_to_destroy(path);  // a study may have finished meanwhile
  writer.finish();
}

// A sweep of VGPR budgets varies `budget`, as a study of them does.
std::vector<std::string> swept_columns(const Sweep& sweep, const std::vector<Row>& rows) {
  std::vector<std::string> columns;
  for (const char* column : {"vgpr_budget", "sgpr_budget", "reserve_vgprs"}) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return !is_missing(value_in(row.cells, column)); }))
      columns.emplace_back(column);
  }
  if (columns.empty() || columns == std::vector<std::string>{"vgpr_budget"}) columns = {"budget"};
  if (std::ranges::any_of(sweep.points, [](const SweepPoint& point) { return point.budget.by_rewriting; }))
    columns.emplace_back("rewrite");
  return columns;
}

}  // namespace

Option hdf5_option() { return {"hdf5", "FILE", "Write a results file, as a study does"}; }

void check_hdf5_file(const Arguments& arguments) {
  check_output_file(arguments, "hdf5");
  const std::optional<std::string> path = arguments.value("hdf5");
  if (!path) return;
  if (!frontend::file_behind(*path))
    throw InputError(fmt::format("--hdf5: cannot write to {}: it is not a regular file", *path));
  refuse_to_destroy(*path);
}

void save_hdf5(const Arguments& arguments, const frontend::ParsedLaunch& spec, const frontend::RunResult& run,
               const Profile* profile) {
  if (!arguments.has("hdf5")) return;
  Cells settings;
  for (const int reserved : spec.registers.reserve_vgprs) settings.push_back({"reserve_vgprs", std::int64_t{reserved}});
  save_rows(arguments, spec, {.command = "run"}, run.device,
            {point_row(operand_stem(arguments), settings, run, profile)});
}

void save_hdf5(const Arguments& arguments, const frontend::ParsedLaunch& spec, const Sweep& sweep) {
  if (!arguments.has("hdf5")) return;
  const std::vector<Row> rows = sweep_rows(operand_stem(arguments), sweep);
  save_rows(arguments, spec, {.command = "sweep", .varied = swept_columns(sweep, rows)}, sweep.baseline().device, rows);
}

}  // namespace gcnsim::tools
