#include "tools/study/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "frontend/arguments/buffer_limits.h"
#include "frontend/arguments/placement.h"
#include "frontend/compiler/clang.h"
#include "frontend/device/device_file.h"
#include "frontend/device/plugins.h"
#include "frontend/launch/launch_build.h"
#include "frontend/runtime/input_file.h"
#include "frontend/support/binary.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "tools/experiment/engine.h"
#include "tools/results/documents.h"
#include "tools/results/model_digest.h"
#include "tools/results/row.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

// A fingerprint has a part for each, so that a message can say what has changed.
enum FingerprintPart : std::uint8_t { kSettings, kFiles, kDevices, kPrograms };
constexpr auto kFingerprintParts = std::to_array<std::string_view>(
    {"its settings", "its source or data files", "its devices", "gcnsim's model, the plug-ins or the compiler"});
constexpr std::size_t kDigitsInPart = 12;

std::string base_device_key(const frontend::Request& spec) {
  return spec.run.device.empty() ? "file " + spec.compile.file.string() : spec.run.device;
}

std::filesystem::file_time_type stamp_of(const std::filesystem::path& file) {
  std::error_code missing;
  return std::filesystem::last_write_time(file, missing);
}

bool mentions_inclusion(std::string_view text) {
  return std::ranges::any_of(std::array{"include", "imacros", "import", "embed", "incbin"},
                             [&](const char* word) { return frontend::contains(text, word); });
}

class Surveyor {
 public:
  Surveyor(const Study& study, const JobOptions& options, Purpose purpose)
      : study_(study), options_(options), purpose_(purpose) {}

  StudyInputs survey() {
    inputs_.files_by_launch.resize(study_.launches.size());
    add_axes();
    for (std::size_t launch = 0; launch < study_.launches.size(); ++launch) add_launch(launch);
    add_headers();
    parts_[kPrograms].add(model_digest());
    std::set<frontend::Hash> policies;
    for (const auto& [file, contents] : frontend::outside_code()) {
      inputs_.provenance.sources[file] = contents.hex();
      policies.insert(contents);
    }
    for (const frontend::Hash& contents : policies) parts_[kPrograms].add(contents.hex());
    std::vector<std::string> digits;
    for (const frontend::Hash& part : parts_) digits.push_back(part.hex().substr(0, kDigitsInPart));
    inputs_.provenance.fingerprint = fmt::to_string(fmt::join(digits, "-"));
    inputs_.provenance.command = purpose_ == Purpose::kStudy ? "study" : "tune";
    inputs_.provenance.study = study_.text;
    return std::move(inputs_);
  }

 private:
  void add_axes() {
    parts_[kSettings].add(purpose_ == Purpose::kTuning ? "tune" : study_.profile ? "profile" : "");
    parts_[kSettings].add(std::as_bytes(std::span(study_.admitted)));
    for (const Axis& axis : study_.axes) {
      parts_[kSettings].add(axis.key).add(axis.values.size());
      for (const std::string& value : axis.values) parts_[kSettings].add(value);
      inputs_.provenance.varied.push_back(setting_column(axis.key));
      inputs_.provenance.axis_values.push_back(one_line(axis.values));
    }
  }

  // No file, device or compiler is named by two axes together, so it is enough to try each value once.
  void add_launch(std::size_t launch) {
    StudyPoint point{launch, std::vector<std::size_t>(study_.axes.size())};
    parts_[kSettings].add(study_.launches[launch].name);
    add_settings(study_.spec(point));
    add_named_things(point);
    for (std::size_t axis = 0; axis < study_.axes.size(); ++axis) {
      std::size_t& choice = point.choices[axis];
      while (++choice < study_.axes[axis].values.size()) add_named_things(point);
      choice = 0;
    }
  }

  // Hashes the launch's settings without its paths, since the files are hashed by their contents.
  void add_settings(const frontend::ParsedLaunch& spec) {
    frontend::Hash& hash = parts_[kSettings];
    for (const auto* assignments : {&spec.launch.args, &spec.launch.buffers}) {
      for (const auto& [name, value, place, input, output] : *assignments)
        hash.add(name).add(value.substr(frontend::named_file(value).value_or("").size())).add(input);
    }
    for (const frontend::Assignment& size : spec.launch.expressions) hash.add(size.name).add(size.value);
    for (const auto* texts : {&spec.compile.defines, &spec.compile.build_options, &spec.run.settings})
      hash.add(fmt::to_string(fmt::join(*texts, "\n")));
    for (const auto* counts : {&spec.registers.vgprs, &spec.registers.sgprs, &spec.registers.reserve_vgprs})
      hash.add(fmt::to_string(fmt::join(*counts, ",")));
    for (const auto& size : {spec.launch.global, spec.launch.local})
      hash.add(frontend::bytes_of(size.value_or(sim::Dim3{})));
    hash.add(spec.compile.kernel)
        .add(frontend::extension_of(spec.compile.file))
        .add(frontend::bytes_of(spec.launch.offset));
    hash.add(spec.launch.dimensions)
        .add(spec.launch.dynamic_lds_bytes.value_or(-1))
        .add(spec.run.max_cycles.value_or(sim::kDefaultMaxCycles))
        .add(spec.run.warm ? "warm" : "")
        .add(spec.run.check ? "check" : "");
    hash.add(spec.run.mode ? frontend::bytes_of(*spec.run.mode) : "");
    if (spec.launch.code_address != 0) hash.add(spec.launch.code_address);
    const frontend::Budget& budget = spec.compile.budget;
    hash.add(budget.vgprs.value_or(0)).add(budget.sgprs.value_or(0)).add(budget.by_rewriting ? "rewrite" : "");
    hash.add(spec.run.reserve_vgprs.value_or(0))
        .add(frontend::bytes_of(spec.run.priority))
        .add(std::as_bytes(std::span(spec.run.cus)));
  }

  // A launch of `with`.
  void add_companion(std::size_t launch, const frontend::Request& other, const isa::Target& target) {
    add_settings({other});
    add_files(launch, other);
    parts_[kFiles].add(assembled_identity(other, target));
    if (!is_preprocessed(other.compile.file)) return;
    for (const std::filesystem::path& file : frontend::included_files(other.compile, target))
      parts_[kFiles].add(add_file(launch, file));
  }

  void add_named_things(const StudyPoint& point) {
    const frontend::ParsedLaunch spec = study_.spec(point);
    add_files(point.launch, spec);
    add_device(spec);
    for (const std::shared_ptr<const frontend::Request>& other : spec.run.with) {
      const isa::Target& target = *inputs_.unchecked_device(spec).target;
      if (companions_.emplace(other, &target).second) add_companion(point.launch, *other, target);
    }
  }

  void add_files(std::size_t launch, const frontend::Request& spec) {
    // Checks the size first, since hashing a huge file would take minutes.
    if (!spec.compile.text) frontend::require_input_within_limit(spec.compile.file);
    if (frontend::Request sized; failure_of([&] { sized = evaluated(spec); }).empty())
      frontend::require_buffers_within_limits(sized.launch.args, sized.launch.buffers);
    parts_[kFiles].add(spec.compile.text ? *spec.compile.text : add_file(launch, spec.compile.file));
    for (const std::filesystem::path& file : {spec.compile.stands_for, spec.launch.heap})
      if (!file.empty()) parts_[kFiles].add(add_file(launch, file));
    for (const auto* assignments : {&spec.launch.args, &spec.launch.buffers}) {
      for (const auto& [name, value, place, input, output] : *assignments) {
        if (const auto file = frontend::named_file(value)) parts_[kFiles].add(add_file(launch, *file));
      }
    }
    if (frontend::source_language(spec.compile.file) || frontend::is_assembly_file(spec.compile.file))
      add_compiler(spec.compile.compiler);
  }

  // Returns its hash.
  const std::string& add_file(std::size_t launch, const std::filesystem::path& named) {
    const std::filesystem::path file = named.lexically_normal();
    if (StudyInputs::Stamps& stamps = inputs_.files_by_launch[launch]; !stamps.contains(named))
      stamps[named] = stamp_of(named);
    std::string& hash = inputs_.provenance.sources[file];
    if (hash.empty()) hash = frontend::hash_file(named).hex();
    return hash;
  }

  void add_compiler(const std::string& name) {
    const std::string program = name.empty() ? std::string(frontend::kDefaultCompiler) : name;
    std::string& version = inputs_.provenance.compilers[program];
    if (version.empty()) version = frontend::split(frontend::Clang(program).version(), "\n").front();
    parts_[kPrograms].add(version);
  }

  void add_device(frontend::ParsedLaunch spec) {
    const auto [entry, is_new] = inputs_.base_devices.try_emplace(base_device_key(spec));
    spec.run.settings.clear();
    if (is_new) entry->second = frontend::launch_device(spec);
    parts_[kDevices].add(device_id(entry->second));
  }

  // Macros decide what a source includes, so the preprocessor is asked about each set of them.
  void add_headers() {
    std::vector<bool> may_include;
    for (const StudyLaunch& launch : study_.launches) {
      const std::filesystem::path& file = launch.spec.compile.file;
      const bool is_text = frontend::is_assembly_file(file) || is_preprocessed(file);
      const std::optional<std::string>& text = launch.spec.compile.text;
      may_include.push_back(is_text && mentions_inclusion(text ? *text : frontend::read_text_file(file)));
    }
    const std::vector<std::uint64_t> sources = sources_to_search();
    std::mutex mutex;
    std::set<std::string> found;
    in_parallel(options_, "Finding headers", sources.size(), [&](std::size_t job, const auto&) {
      const StudyPoint point = study_.combination(sources[job], Stage::kSource);
      const frontend::ParsedLaunch spec = study_.spec(point);
      if (!may_include[point.launch] && std::ranges::none_of(spec.compile.build_options, mentions_inclusion)) return;
      const isa::Target& target = *inputs_.unchecked_device(spec).target;
      frontend::Hash hash = frontend::Hash().add(job).add(assembled_identity(spec, target));
      const auto files = is_preprocessed(spec.compile.file) ? frontend::included_files(spec.compile, target)
                                                            : std::vector<std::filesystem::path>();
      const std::scoped_lock lock(mutex);
      for (const std::filesystem::path& file : files) hash.add(add_file(point.launch, file));
      found.insert(hash.hex());
    });
    for (const std::string& hash : found) parts_[kFiles].add(hash);
  }

  std::vector<std::uint64_t> sources_to_search() const {
    std::vector<std::uint64_t> sources;
    for (std::uint64_t source = 0; source < study_.combinations(Stage::kSource); ++source) {
      const std::vector<std::size_t> choices = study_.combination(source, Stage::kSource).choices;
      if (purpose_ == Purpose::kStudy || std::ssize(choices) - std::ranges::count(choices, 0) <= 1)
        sources.push_back(source);
    }
    return sources;
  }

  static bool is_preprocessed(const std::filesystem::path& file) {
    return frontend::source_language(file).value_or(frontend::Language::kIr) != frontend::Language::kIr;
  }

  // Hashes the assembler's output, since the files that it includes are not known.
  static std::string assembled_identity(const frontend::Request& spec, const isa::Target& target) try {
    return frontend::is_assembly_file(spec.compile.file) ? launch_build(evaluated(spec), target).identity().hex() : "";
  } catch (const InputError&) {
    return {};
  }

  const Study& study_;
  const JobOptions& options_;
  Purpose purpose_;
  StudyInputs inputs_;
  std::set<std::pair<std::shared_ptr<const frontend::Request>, const isa::Target*>> companions_;
  std::array<frontend::Hash, kFingerprintParts.size()> parts_;
};

}  // namespace

sim::Device StudyInputs::unchecked_device(const frontend::Request& spec) const {
  return frontend::with_settings(base_devices.at(base_device_key(spec)), spec.run.settings);
}

void StudyInputs::require_unchanged(std::size_t launch) const {
  for (const auto& [file, stamp] : files_by_launch[launch]) {
    if (stamp_of(file) != stamp) throw InputError(fmt::format("{} changed while the study ran", file.string()));
  }
}

StudyInputs survey_inputs(const Study& study, const JobOptions& options, Purpose purpose) {
  return Surveyor(study, options, purpose).survey();
}

std::string fingerprint_difference(std::string_view one, std::string_view other) {
  const std::array parts{frontend::split(one, "-"), frontend::split(other, "-")};
  std::vector<std::string> differing;
  for (std::size_t part = 0; part < kFingerprintParts.size(); ++part) {
    if (part >= std::min(parts[0].size(), parts[1].size()) || parts[0][part] != parts[1][part])
      differing.emplace_back(kFingerprintParts[part]);
  }
  // If the settings differ, names only those: different files and devices follow from them.
  return parts[0][kSettings] != parts[1][kSettings] ? differing.front() : listed(differing);
}

}  // namespace gcnsim::tools
