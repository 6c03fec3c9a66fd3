#include <sys/wait.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "frontend/compiler/clang.h"
#include "frontend/runtime/session/capture_folder.h"
#include "frontend/support/files.h"
#include "frontend/support/limits.h"
#include "frontend/support/temporary_folder.h"
#include "tools/cli/child.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/exit_status.h"
#include "tools/cli/launch_options.h"
#include "tools/cli/output_files.h"
#include "tools/cli/progress.h"
#include "tools/cli/stand_ins.h"
#include "tools/views/advice_report.h"
#include "tools/views/html/page.h"
#include "tools/views/json.h"
#include "tools/views/program_report.h"

namespace gcnsim::tools {
namespace {

// Checks first for everything that could fail later, since the program may run for hours.
void check_before_running(const Arguments& arguments, const frontend::SessionSettings& settings) {
  if (!settings.compiler.empty()) frontend::Clang{settings.compiler};
  arguments.count("jobs", 1, frontend::kMaxJobs);
  check_output_file(arguments, "summary");
  check_output_file(arguments, "html");
  if (settings.advises && settings.run.mode == sim::Mode::kFunctional)
    throw InputError("--advise needs the kernels' times, which --mode functional does not give");
  if (settings.advises && settings.budget.is_set())
    throw InputError("--advise tries every budget itself; leave out --vgprs and --sgprs");
  if (!settings.capture.folder.empty()) {
    check_output_folder(settings.capture.folder, "capture");
  } else if (arguments.has("capture-kernel") || arguments.has("capture-launch") || arguments.has("capture-limit")) {
    throw InputError("--capture-kernel, --capture-launch and --capture-limit need --capture DIR");
  }
}

// Pauses after reading, so that a program of small launches does not have to wake this process for each. The pause is
// about as long as such a program takes to fill the socket's queue, which holds ten reports by default.
void collect_reports(frontend::Mailbox& mailbox, ProgramSummary& summary) {
  constexpr std::chrono::microseconds kPause(40);
  while (const std::optional<frontend::Report> report = mailbox.receive()) summary.add(*report);
  std::this_thread::sleep_for(kPause);
}

void save_summary(const Arguments& arguments, const ProgramSummary& summary,
                  const std::optional<ProgramAdvice>& advice) {
  if (const std::optional<std::string> file = arguments.value("summary"))
    frontend::write_file_atomically(*file, {summary_json(summary, advice)});
  const std::optional<std::string> file = arguments.value("html");
  if (!file) return;
  Article page = summary_article(summary, arguments.operands);
  if (advice) {
    const Article more = advice_article(*advice, summary);
    page.blocks.emplace_back(Article::Heading{more.title});
    page.blocks.insert(page.blocks.end(), more.blocks.begin(), more.blocks.end());
  }
  frontend::write_file_atomically(*file, {article_html(page)});
}

void give_advice(const Arguments& arguments, const ProgramSummary& summary) {
  accept_interruptions();
  const ProgramAdvice advice = [&] {
    Progress progress;
    Engine engine(read_jobs(arguments, progress));
    return advise(engine, summary);
  }();
  save_summary(arguments, summary, advice);
  std::cerr << '\n' << article_text(advice_article(advice, summary));
}

std::string run_program(const Arguments& arguments) {
  frontend::Mailbox mailbox;
  frontend::SessionOptions options{std::filesystem::current_path(), mailbox.address()};
  std::optional<frontend::TemporaryFolder> captures;
  for (const auto& [name, value] : arguments.options)
    if (name != "summary" && name != "html" && name != "advise") options.given.emplace_back(name, value);
  if (arguments.has("advise")) options.given.emplace_back("advise", captures.emplace().path());
  ProgramSummary summary(options);
  const frontend::SessionSettings& settings = summary.settings();
  check_before_running(arguments, settings);

  const std::vector<std::string>& command = arguments.operands;
  setenv(frontend::SessionOptions::kVariable, options.variable_value().c_str(), 1);
  const StandIns stand_ins(command.front());
  const int status = run_child(command, mailbox.socket(), [&] { collect_reports(mailbox, summary); });

  if (!settings.capture.folder.empty()) frontend::remove_capture_drafts(settings.capture.folder);
  // Signals are still blocked, so a closed pipe here cannot lose the summary file or the exit status.
  std::cerr << summary_text(summary, command);
  save_summary(arguments, summary, {});
  if (settings.advises && !WIFSIGNALED(status)) give_advice(arguments, summary);
  captures.reset();
  // Many programs check no errors, and would pass for having run.
  if (status == 0 && summary.refusal() && summary.launches() == 0) std::exit(kBadInput);
  end_like_child(status);
}

}  // namespace

Command exec_command() {
  return {
      .name = "exec",
      .operand = kProgramOperand,
      .summary = "Run an OpenCL or HIP program on the simulated GPU, and capture its launches",
      .description =
          "Runs an unmodified OpenCL or HIP program with the simulated GPU as its only device. Its input, "
          "output and exit status pass through, and its events give simulated time. At the end, a table "
          "on standard error ranks its kernels by time, with each one's occupancy and bottleneck.",
      .option_groups =
          {{"Every kernel",
            {{"vgprs", "N", "Use at most N VGPRs: OpenCL is compiled so, and HIP's machine code is rewritten"},
             {"sgprs", "N", "Compile to use at most N SGPRs"},
             {"mode", "MODE",
              "timed (default), functional (results only) or sampled (times only: long launches leave "
              "incomplete results)"},
             check_option(),
             {"max-cycles", "N", "Fail a launch that runs longer than this"},
             {"compiler", "PROGRAM", "The clang to compile with"},
             jobs_option()}},
           device_options(),
           {"Output",
            {{"advise", "", "Then sweep the kernels that took the time, and say what their best budgets would gain"},
             {"summary", "FILE", "Save the table as JSON"},
             {"html", "FILE", "Save it as a web page, with the verdict on each kernel"},
             {"capture", "DIR", "Save each distinct launch as a file for 'gcnsim run' and 'gcnsim sweep'"},
             {"capture-kernel", "NAME[,...]",
              "Capture only these kernels. Namespaces and template arguments may be left out, and * and ? "
              "match as in a shell"},
             {"capture-launch", "N[,M-K]", "Capture only these launches of each kernel, counted from 1"},
             {"capture-limit", "SIZE", "Keep the folder below this, such as 500K or 64M (default: 1G)"}}}},
      .examples = {"--device rx580 --capture launches -- ./my_program", "--html kernels.html -- ./my_program",
                   "--vgprs 64 --summary 64.json -- python3 model.py"},
      .run = run_program};
}

}  // namespace gcnsim::tools
