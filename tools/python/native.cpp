// The module gcnsim._native. gcnsim/_native.pyi declares it, and the package gives it Python's manners.

#include <fmt/format.h>
#include <pybind11/stl.h>

#include <list>

#include "frontend/device/device_file.h"
#include "frontend/options/launch_file.h"
#include "frontend/support/files.h"
#include "frontend/support/installation.h"
#include "tools/api/gcnsim.h"
#include "tools/experiment/reruns.h"
#include "tools/python/interruptible.h"
#include "tools/study/runner.h"
#include "tools/study/varied_names.h"
#include "tools/tune/interchange.h"
#include "tools/views/html/page.h"
#include "tools/views/json.h"
#include "tools/views/results_report.h"
#include "tools/views/tables.h"
#include "tools/views/tuning_report.h"

namespace gcnsim::python {
namespace {

using namespace tools;

// A result as a JSON document, with views that are made only when they are asked for.
struct Report {
  std::string json;
  std::function<std::string()> text;
  std::function<std::string()> html;  // empty if it has no page
  std::string printed_text;
};

// A launch, or a search of it, as Python's keywords build it up. It keeps their arrays alive, and where they are.
class Job {
 public:
  explicit Job(const std::string& file) : draft(open_search(file)) {}
  Job(const std::string& name, const std::string& text)
      : draft{.contents = {.launches = {{std::filesystem::path(name).stem(), {{{.file = name, .text = text}}}}}}} {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void set(const std::string& key, const std::string& value) {
    for (auto& [name, spec] : draft.contents.launches) set_option(spec, frontend::option_of_key(key), value);
  }

  void set_array(const std::string& key, const std::string& name, const std::string& type, const py::buffer& bytes) {
    const Assignment array = borrow(name, type, bytes);
    for (auto& [launch, spec] : draft.contents.launches)
      (key == "args" ? spec.launch.args : spec.launch.buffers).push_back(array);
  }

  Assignment borrow(const std::string& name, const std::string& type, const py::buffer& bytes) {
    const py::buffer_info& view = views_.emplace_back(bytes.request());
    const std::span whole(static_cast<std::byte*>(view.ptr), view.size * view.itemsize);
    return {name, type, {}, whole, view.readonly ? std::span<std::byte>() : whole};
  }

  const frontend::ParsedLaunch& launch() const {
    if (!draft.file.empty())
      throw InputError(draft.file.string() + " describes many launches; study() and tune() take it");
    return draft.contents.launches.front().spec;
  }

  SearchDraft draft;

 private:
  std::list<py::buffer_info> views_;
};

Report run_job(const Job& job, const Host& host, bool what_if, bool profile) {
  return interruptibly(host, [&](const JobOptions& jobs) {
    const std::shared_ptr<const RunReport> found =
        run(job.launch().single(), {jobs, job.launch().dumps, what_if, {profile}}).report;
    const Profile* costs = found->profile ? &*found->profile : nullptr;
    const auto text = [=] {
      return run_text(found->run, costs, found->experiments) +
             (what_if ? '\n' + what_if_text(found->experiments.what_ifs) : "");
    };
    return Report{run_json(found->run, costs, found->experiments), text,
                  [=] { return run_html(*found, found->experiments); }, found->run.printed_text};
  });
}

Report sweep_job(const Job& job, const Host& host) {
  return interruptibly(host, [&](const JobOptions& jobs) {
    const frontend::ParsedLaunch& spec = job.launch();
    const std::shared_ptr<const Sweep> found = gcnsim::sweep(spec, spec.registers, {jobs, spec.dumps}).report;
    return Report{sweep_json(*found), [=] { return sweep_text(*found); }, [=] { return sweep_html(*found, {}); }};
  });
}

// For the calls that look at one binary.
template <typename Show>
Report show_code(const Job& job, const Host& host, Show show) {
  return interruptibly(host, [&](const JobOptions&) {
    const Request request = job.launch().single();
    const sim::Device device = launch_device(request);
    const frontend::Build build = launch_build(request, *device.target);
    build.require_budget_met();
    const Listing listing = list_kernel(build);
    auto [json, text] = show(request, device, listing);
    return Report{std::move(json), [whole = code_summary_text(listing, device) + '\n' + text] { return whole; }};
  });
}

Report occupancy_of_job(const Job& job, const Host& host) {
  return show_code(job, host, [](const Request& request, const sim::Device& device, const Listing& listing) {
    const Residency residency =
        analyse_residency(device, launch_demand(request, listing.build.kernel), listing.build.kernel);
    return std::pair(residency_json(residency, listing), residency_text(residency));
  });
}

Report disassemble_job(const Job& job, const Host& host) {
  return show_code(job, host, [](const Request&, const sim::Device&, const Listing& listing) {
    return std::pair(listing_json(listing), annotated_code_text(listing));
  });
}

frontend::DeviceFile device_named(const std::string& name, const std::vector<std::string>& settings) {
  return frontend::load_device(name.empty() ? frontend::kDefaultDevice : name, settings);
}

Report occupancy_of_numbers(const std::string& device, const std::vector<std::string>& settings, int vgprs, int agprs,
                            int sgprs, int lds_bytes, int group_items) {
  const sim::Demand demand{.vgprs = vgprs, .sgprs = sgprs, .lds_bytes = lds_bytes, .group_items = group_items};
  const Residency residency = analyse_residency(device_named(device, settings).device, demand, agprs);
  return {residency_json(residency, {}), [=] { return residency_text(residency); }};
}

Report list_devices(const std::string& name, const std::vector<std::string>& settings) {
  const std::vector devices = name.empty() ? frontend::built_in_devices() : std::vector{device_named(name, settings)};
  return {devices_json(devices),
          [=] { return name.empty() ? devices_text(devices) : frontend::to_toml(devices.front()); }};
}

Report results_report(const std::string& file) {
  const auto results = std::make_shared<const Results>(read_results(file));
  Json columns = Json::object();
  Json units = Json::object();
  for (const auto& [name, unit, values] : results->points.columns) {
    Json& column = columns[name] = Json::array();
    for (const Value& value : values) column.push_back(value_json(value));
    units[name] = unit;
  }
  const Provenance& from = results->provenance;
  const auto article = [=](bool has_charts) {
    return results_article(*results, speed_ups(*results, {}), usual_figures(results->points), has_charts);
  };
  return {one_line({{"command", from.command},
                    {"version", from.version},
                    {"varied", from.varied},
                    {"columns", columns},
                    {"units", units}}),
          [=] { return article_text(article(false)); }, [=] { return article_html(article(true)); }};
}

std::string settings_json(const Cells& settings) {
  Json object = Json::object();
  for (const auto& [key, value] : settings) object[key] = value_json(value);
  return one_line(object);
}

// The function must outlive what this returns, which then needs the GIL only while it is called.
Admits as_constraint(const py::object& function, const JobOptions& jobs) {
  if (function.is_none()) return {};
  return [&](const Cells& settings) {
    jobs.progress("Applying the constraints", 0);
    const py::gil_scoped_acquire with_gil;
    return function(settings_json(settings)).cast<bool>();
  };
}

bool passes_check(const py::object& check, const Cells& settings, std::span<const frontend::Output> outputs) {
  const py::gil_scoped_acquire with_gil;
  py::list arrays;
  for (const auto& [owner, buffer] : outputs) {
    if (buffer.role == frontend::LaunchBuffer::Role::kPool) continue;
    const frontend::ArrayFormat format = owner.format_of(buffer);
    const std::span<const std::byte> bytes = owner.memory().bytes(buffer.address, format.bytes());
    arrays.append(py::make_tuple(buffer.name(),
                                 fmt::format("{}{}", static_cast<char>(format.scalar.kind), format.scalar.bytes),
                                 py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size())));
  }
  return check(settings_json(settings), arrays).cast<bool>();
}

struct SearchFiles {
  std::string out;
  bool overwrite = false;
  std::string measured;
  std::string t1;
  std::string t4;
};

Report tune_job(const Job& job, const Host& host, const py::object& admits, const py::object& check, std::uint64_t seed,
                const SearchFiles& files) {
  return interruptibly(host, [&](const JobOptions& jobs) {
    TuningProblem problem = job.draft.problem(as_constraint(admits, jobs), files.measured);
    problem.seed = seed;
    if (!check.is_none()) problem.rules.check = std::bind_front(passes_check, std::cref(check));
    if (!files.t1.empty()) write_t1(problem, files.t1);
    std::optional<TuningOutput> output;
    if (!files.out.empty()) output.emplace(problem, files.out, files.overwrite, jobs);
    const Tuning tuning = tune(problem, jobs, output ? &*output : nullptr);
    if (!files.t4.empty()) frontend::write_file_atomically(files.t4, {t4_text(tuning)});
    return Report{tuning_json(tuning), [text = tuning_text(tuning)] { return text; },
                  [html = tuning_html(tuning)] { return html; }};
  });
}

Report study_job(const Job& job, const Host& host, const py::object& admits, const SearchFiles& files) {
  return interruptibly(host, [&](const JobOptions& jobs) {
    Study study = make_study(job.draft.contents, job.draft.file, as_constraint(admits, jobs));
    if (!study.file.empty()) study.text = frontend::read_text_file(study.file);
    const StudyInputs inputs = survey_inputs(study, jobs);
    require_varied_arguments(study, inputs);
    const StudyOutput output(study, inputs, files.out, files.overwrite);
    run_study(study, inputs, output, {jobs});
    output.merge(jobs);
    return results_report(files.out);
  });
}

// File names and compilers' messages need not be UTF-8.
template <typename Error>
void register_error(py::module_& module, const char* name, PyObject* base, const char* meaning) {
  static PyObject* const type =
      PyErr_NewExceptionWithDoc(fmt::format("gcnsim.{}", name).c_str(), meaning, base, nullptr);
  module.attr(name) = py::handle(type);
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      PyErr_SetString(type, valid_utf8(error.what()).c_str());
    }
  });
}

void bind_job(py::module_& module) {
  py::class_<Job>(module, "Job")
      .def(py::init<std::string>())
      .def(py::init<std::string, std::string>())
      .def("set", &Job::set)
      .def("set_array", &Job::set_array)
      .def("vary", [](Job& job, const std::string& key,
                      const std::vector<std::string>& values) { job.draft.vary(key, values, "vary"); })
      .def("where",
           [](Job& job, const std::string& text) { job.draft.contents.where.push_back({"where", text, "where"}); })
      .def("add_reference",
           [](Job& job, const std::string& name, const std::string& value, const std::optional<py::buffer>& bytes) {
             job.draft.rules.references.push_back({bytes ? job.borrow(name, value, *bytes) : Assignment{name, value}});
           })
      .def("set_search", [](Job& job, std::optional<std::uint64_t> points, std::optional<double> tolerance,
                            const std::vector<std::string>& compared, bool any_output) {
        if (points) job.draft.points = points;
        job.draft.rules.tolerance.relative = tolerance;
        job.draft.rules.compared = compared;
        job.draft.rules.any_output = any_output;
      });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  register_error<InputError>(module, "InputError", PyExc_ValueError, "A file, an argument or a setting is wrong.");
  register_error<Fault>(module, "Fault", PyExc_RuntimeError, "The kernel faulted or hung.");
  py::class_<Host>(module, "Host").def(py::init<std::optional<int>, py::object>());
  py::class_<SearchFiles>(module, "SearchFiles")
      .def(py::init<std::string, bool, std::string, std::string, std::string>());
  py::class_<Report>(module, "Report")
      .def_readonly("json", &Report::json)
      .def_property_readonly("printed_text", [](const Report& report) { return valid_utf8(report.printed_text); })
      .def("text", [](const Report& report) { return valid_utf8(report.text()); })
      .def("html", [](const Report& report) { return report.html ? std::optional(report.html()) : std::nullopt; });
  bind_job(module);
  module.def("run", run_job)
      .def("sweep", sweep_job)
      .def("tune", tune_job)
      .def("study", study_job)
      .def("occupancy", occupancy_of_job)
      .def("occupancy_of_numbers", occupancy_of_numbers)
      .def("disasm", disassemble_job)
      .def("devices", list_devices)
      .def("read_results", results_report, py::call_guard<py::gil_scoped_release>())
      .def("load_plugin", [](const std::string& file) { gcnsim::load_plugin(file); })
      .def("installed", [](const std::string& path) { return py::bytes(installed(path).string()); });
  module.attr("version") = gcnsim_version();
}

}  // namespace gcnsim::python
