#include "tools/cli/launch_options.h"

#include <fmt/core.h>

#include "frontend/arguments/buffer_limits.h"
#include "frontend/device/device_file.h"
#include "frontend/support/limits.h"
#include "tools/cli/output_files.h"

namespace gcnsim::tools {
namespace {

bool describes_launch(std::string_view name) {
  for (const OptionGroup& group : {kernel_options(), launch_options(), device_options(), budget_options()}) {
    for (const Option& option : group.options) {
      if (option.name.substr(0, option.name.find(',')) == name) return true;
    }
  }
  return false;
}

}  // namespace

Option html_option() { return {"html", "FILE", "Also write a report: one web page that works offline"}; }

Option check_option() {
  return {"check", "", "First look for missing waits, LDS races and reads of what was never written"};
}

Option json_option() { return {"json", "", "Print JSON in place of text"}; }

Option jobs_option() { return {"jobs,j", "N", "Threads to use (default: every core)"}; }

OptionGroup kernel_options() {
  return {
      "Kernel",
      {{"kernel", "NAME", "The kernel, where the file has several"},
       {"source", "FILE", "The source of a launch's binary, such as a captured HIP launch's, to compile in its place"},
       {"global", "X[,Y[,Z]]",
        "Work-items in the grid. Any size may be an expression, such as 'ceil(N/TILE/local.x)*local.x'"},
       {"local", "X[,Y[,Z]]", "Work-items in a group (default: the size that the kernel requires, or up to 256)"},
       {"arg", "NAME=VALUE",
        "A parameter by name or position, or a device variable. VALUE is 1024, int:1024, float[65536]:random "
        "(or :iota, :0), data.npy, local[4096] in bytes, a struct such as {@a, _, 64}, or a table such as "
        "pointers:@a,@b. NAME may be a member, such as s.n. Buffers that are left out get seeded values and "
        "need no size"},
       {"dynamic-lds", "BYTES", "LDS for each group beyond what the kernel declares"},
       {"define,D", "NAME[=VALUE]", "Define a macro"},
       {"include,I", "DIR", "Look for headers here too"},
       {"build-options", "TEXT", "More options for the compiler"},
       {"compiler", "PROGRAM", "The clang to compile with"}}};
}

OptionGroup launch_options() {
  return {"Launch",
          {{"offset", "X[,Y[,Z]]", "The first work-item's global id"},
           {"dimensions", "N", "What get_work_dim() gives, if more than the grid shows"},
           {"buffer", "NAME=VALUE", "A buffer that arguments share, as @NAME or as its bytes @NAME[START:END]"},
           {"dump", "NAME=FILE.npy", "Save a buffer after the run"},
           {"mode", "MODE", "timed, sampled, functional (results only), or auto (default): sampled if long"},
           {"warm", "", "Time a second launch, which finds the caches warm"},
           check_option(),
           {"max-cycles", "N", "Stop a kernel that runs longer than this"},
           {"with", "'FILE [OPTIONS]'", "Another launch to run at the same time, on the same device; may be repeated"},
           {"priority", "LEVEL", "low, normal or high, against the launches of --with"},
           {"cu-mask", "CUS", "Use only these CUs, such as 0-7,12 or 0xff"}}};
}

OptionGroup device_options() {
  return {"Device",
          {{"device", "NAME",
            fmt::format("A card from 'gcnsim devices', a chip, a target or a TOML file (default: {}, or a code "
                        "object's own target)",
                        frontend::kDefaultDevice)},
           {"set", "KEY=VALUE", "Override a parameter, such as cus=8 or simd.vgprs=512"}}};
}

OptionGroup budget_options() {
  return {"Registers",
          {{"vgprs", "N",
            "Use at most N VGPRs; from gfx90a on, with the AGPRs. A source is recompiled, and machine code rewritten"},
           {"sgprs", "N", "Recompile to use at most N SGPRs"},
           {"reserve-vgprs", "N", "Keep the code and allocate N VGPRs, which changes occupancy alone"},
           {"rewrite", "", "Meet --vgprs by rewriting the compiler's own choice; a sweep shows both ways"}}};
}

void apply_launch_options(const Arguments& arguments, frontend::ParsedLaunch& spec) {
  try {
    for (const auto& [name, value] : arguments.options) {
      if (describes_launch(name)) frontend::set_option(spec, name, value);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{}", error.what()));  // it starts with the option's name
  }
}

frontend::ParsedLaunch read_launch(const Arguments& arguments) {
  frontend::ParsedLaunch spec = frontend::open_launch(arguments.operands.front());
  apply_launch_options(arguments, spec);
  spec.launch = evaluated(spec).launch;
  return spec;
}

frontend::ParsedLaunch read_launch_to_run(const Arguments& arguments) {
  frontend::ParsedLaunch spec = read_launch(arguments);
  frontend::require_buffers_within_limits(spec.launch.args, spec.launch.buffers);
  check_dump_files(spec);
  return spec;
}

JobOptions read_jobs(const Arguments& arguments, Progress& progress) {
  return {.jobs = arguments.count("jobs", 1, frontend::kMaxJobs),
          .progress = std::bind_front(&Progress::report, &progress)};
}

frontend::Build single_build(const frontend::Request& request, const sim::Device& device) {
  frontend::Build build = launch_build(request, *device.target);
  print_notes(build.notes);
  build.require_budget_met();
  return build;
}

void print_notes(std::span<const frontend::Note> notes) {
  for (const frontend::Note& note : notes) fmt::print(stderr, "gcnsim: note: {}\n", note.text);
}

}  // namespace gcnsim::tools
