// What a study of many small points costs beyond its points.
#include <fmt/format.h>

#include <numeric>

#include "frontend/support/files.h"
#include "frontend/support/stopwatch.h"
#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/study/runner.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

// A hundred points for each clock. Each point has a device of its own, which is the most work for the results file.
std::string small_study_text(int work_items, int clocks) {
  std::vector<int> megahertz(clocks);
  std::iota(megahertz.begin(), megahertz.end(), 1000);
  return fmt::format(R"([[launch]]
file = "{}/stencil.cl"
global = [{}]
local = [256]
mode = "timed"
args = {{ planes = 12, rate = 0.125 }}

[vary]
vgprs = [64, 128]
cus = [1, 2, 4, 8, 16]
scheduler = ["oldest", "round-robin"]
icache.kib = [4, 8, 16, 32, 64]
clock_mhz = [{}]
)",
                     GCNSIM_WORKLOADS, work_items, fmt::join(megahertz, ", "));
}

std::vector<std::string> measure_study(int work_items, int clocks) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "study.toml";
  frontend::write_file_atomically(file, {small_study_text(work_items, clocks)});
  reset_peak_memory();
  const frontend::Stopwatch stopwatch;
  const Study study = open_study(file);
  const StudyInputs inputs = survey_inputs(study);
  const StudyOutput output(study, inputs, folder.path() / "results.h5");
  const StudyWork work = run_study(study, inputs, output, {.jobs = {.jobs = 1}});
  if (output.merge().failed != 0) throw std::runtime_error(work.first_failure);
  const double seconds = stopwatch.seconds();
  const double outside = seconds - work.compile_seconds - work.simulate_seconds;
  const auto points = static_cast<double>(work.points);
  return {grouped(work.points),
          grouped(work_items),
          duration(seconds),
          duration(work.simulate_seconds / points),
          duration(outside / points),
          fmt::format("{:.1f}%", 100 * outside / seconds),
          fmt::format("{:.0f}", peak_megabytes())};
}

}  // namespace

std::string bench_study(WorkloadNames /*names*/) {
  std::vector<Table::Column> columns;
  for (const char* title : {"points", "work-items", "time", "simulating each", "other work each", "share", "peak MB"})
    columns.push_back({title, Table::kRight});
  Table table(columns);
  for (const auto& [work_items, clocks] : {std::pair(4096, 10), {4096, 100}, {256, 100}})
    table.add(measure_study(work_items, clocks));
  return "Studies of stencil on one thread, and their work outside compiling and simulating\n" + table.text();
}

}  // namespace gcnsim::tools
