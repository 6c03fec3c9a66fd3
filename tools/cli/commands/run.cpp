#include <fmt/core.h>

#include <ranges>

#include "frontend/support/files.h"
#include "tools/api/gcnsim.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/hdf5_option.h"
#include "tools/cli/launch_options.h"
#include "tools/cli/output_files.h"
#include "tools/cli/progress.h"
#include "tools/cli/window_options.h"
#include "tools/experiment/reruns.h"
#include "tools/text/text.h"
#include "tools/views/html/page.h"
#include "tools/views/json.h"
#include "tools/views/observations.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

constexpr sim::Cycle kTimelineCycles = 1024;

// The window to record, or nothing if no view needs one.
std::optional<Window> choose_window(const Arguments& arguments, bool keeps_time) {
  if (arguments.has("timeline") && arguments.has("json")) {
    throw InputError("--timeline is text and cannot go with --json; --trace FILE gives the same as JSON");
  }
  if (arguments.has("timeline")) return read_window(arguments, {.cycles = kTimelineCycles});
  if (arguments.has("trace") || (arguments.has("html") && keeps_time)) return read_window(arguments, {});
  for (const Option& option : window_options().options) {
    if (arguments.has(option.name))
      throw InputError(fmt::format("--{} needs --timeline or --trace, or --html of a timed run", option.name));
  }
  return std::nullopt;
}

void check_recording(const ObservedRun& observed) {
  const Recording& recording = observed.recording.value();
  const Profile& profile = observed.profile.value();
  const sim::Cycle followed = observed.run.launches.empty() ? profile.followed_cycles : observed.run.cycles();
  if (recording.start >= followed) {
    const bool is_cut_off = profile.followed_cycles < profile.cycles;
    throw InputError(fmt::format("--from {} is past the end of the {}, which takes {}{}", recording.start,
                                 is_cut_off ? "sample's first part" : "launch", counted(followed, "cycle"),
                                 is_cut_off ? "; use --mode timed" : ""));
  }
  if (recording.cut_short) {
    fmt::print(stderr, "gcnsim: note: The window ends early, at cycle {}, to bound its size.\n",
               grouped(recording.end));
  }
}

std::shared_ptr<const RunReport> run_with_progress(const frontend::ParsedLaunch& spec, const Observation& observation,
                                                   const Arguments& arguments) {
  Progress progress;
  Options options{read_jobs(arguments, progress), spec.dumps, arguments.has("what-if"), observation};
  options.host.on_build_notes = print_notes;
  return run(spec.single(), options).report;
}

std::string run_one_launch(const Arguments& arguments) {
  const frontend::ParsedLaunch spec = read_launch_to_run(arguments);
  const bool keeps_time = spec.run.mode != sim::Mode::kFunctional;
  const bool shows_hot_lines = !arguments.has("json") && keeps_time;
  const Observation observation{shows_hot_lines || arguments.has("profile"), choose_window(arguments, keeps_time),
                                arguments.value("memory-trace").value_or("")};
  check_output_file(arguments, "memory-trace");
  check_output_file(arguments, "trace");
  check_output_file(arguments, "html");
  check_hdf5_file(arguments);
  const std::shared_ptr<const RunReport> report = run_with_progress(spec, observation, arguments);
  const ObservedRun& observed = *report;
  const Experiments& experiments = report->experiments;
  const frontend::RunResult& result = observed.run;
  std::vector<frontend::Note> notes = result.launch_notes;
  for (const frontend::RunResult& other : result.launches | std::views::drop(1)) add_new_notes(notes, other.notes());
  print_notes(notes);
  fmt::print(stderr, "{}", result.printed_text);
  if (result.check) fmt::print(stderr, "gcnsim: {}\n", result.check->text());
  for (const frontend::RunResult& other : result.launches | std::views::drop(1)) {
    if (other.check) fmt::print(stderr, "gcnsim: for kernel '{}', {}\n", other.build.kernel.name, other.check->text());
  }
  if (observation.window) check_recording(observed);
  if (const std::optional<std::string> path = arguments.value("trace")) {
    frontend::write_file_atomically(*path, {chrome_trace(observed)});
  }
  if (const std::optional<std::string> path = arguments.value("html")) {
    frontend::write_file_atomically(*path, {run_html(observed, experiments)});
  }

  const Profile* profile = observed.profile ? &*observed.profile : nullptr;
  const Profile* full_profile = arguments.has("profile") ? profile : nullptr;
  save_hdf5(arguments, spec, result, full_profile);
  if (arguments.has("json")) return run_json(result, full_profile, experiments);
  std::string text = run_text(result, profile, experiments);
  if (arguments.has("what-if")) text += '\n' + what_if_text(experiments.what_ifs);
  if (arguments.has("counters")) text += '\n' + counters_text(result);
  if (arguments.has("profile")) text += '\n' + profile_text(observed.profile.value());
  if (arguments.has("timeline")) text += '\n' + timeline_text(observed);
  return text;
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operand = "FILE",
          .summary = "Run one launch and explain its time",
          .description = fmt::format(
              "Runs one launch, and says what bounds it. Shows its time, its occupancy, how busy each unit was and "
              "what its waves waited for. {}",
              kFileHelp),
          .option_groups =
              {kernel_options(),
               launch_options(),
               budget_options(),
               device_options(),
               {"Output",
                {json_option(),
                 html_option(),
                 hdf5_option(),
                 {"what-if", "", "Also rerun with one limit lifted at a time, and rank the gains"},
                 jobs_option(),
                 {"counters", "", "Also list every counter"},
                 {"profile", "",
                  "Also list the code, with each instruction's count, stalls, active lanes and bank conflicts"},
                 {"timeline", "", "Also draw a CU's waves cycle by cycle, with why each did not issue"},
                 {"trace", "FILE", "Write a trace for Perfetto"},
                 {"memory-trace", "FILE", "Write each read and write of DRAM, for a simulator of memory"}}},
               window_options()},
          .examples = {"gemm.cl --global 512,512 --local 16,16 --arg n=256", "gemm.toml --vgprs 64 --set cus=8 --json",
                       "gemm.toml --profile", "spmv.toml --what-if", "spmv.toml --timeline --from 50%",
                       "histogram.toml --mode functional --dump bins=bins.npy"},
          .run = run_one_launch};
}

}  // namespace gcnsim::tools
