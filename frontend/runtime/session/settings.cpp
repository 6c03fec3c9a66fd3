#include "frontend/runtime/session/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "frontend/device/plugins.h"
#include "frontend/options/parsed_launch.h"
#include "frontend/support/byte_size.h"
#include "frontend/support/strings.h"
#include "sim/threads/host_threads.h"

namespace gcnsim::frontend {

SessionOptions SessionOptions::from_environment() {
  SessionOptions options;
  const char* value = std::getenv(kVariable);
  std::istringstream words(value != nullptr ? value : "");
  words >> options.directory >> std::quoted(options.mailbox);
  for (std::string name, text; words >> name >> std::quoted(text);) options.given.emplace_back(name, text);
  return options;
}

std::string SessionOptions::variable_value() const {
  std::ostringstream words;
  words << directory << ' ' << std::quoted(mailbox);
  for (const auto& [name, text] : given) words << ' ' << name << ' ' << std::quoted(text);
  return words.str();
}

SessionSettings SessionOptions::settings(std::string_view default_device) const {
  ParsedLaunch spec;
  spec.run.device = default_device;
  CaptureSettings capture;
  std::string folder_for_advice;
  int threads = sim::host_cores();
  for (const auto& [name, text] : given) {
    if (text.empty()) throw InputError(fmt::format("--{} needs a value", name));
    if (name == "capture") {
      capture.folder = directory / text;
    } else if (name == "plugin") {
      load_plugin(directory / text);
    } else if (name == "advise") {
      folder_for_advice = text;
    } else if (name == "capture-kernel") {
      for (const std::string_view pattern : split_list(text)) capture.kernels.emplace_back(pattern);
    } else if (name == "capture-launch") {
      std::ranges::copy(parse_occurrences(text), std::back_inserter(capture.launches));
    } else if (name == "jobs") {
      threads = parse_number<int>(text).value_or(1);
    } else if (name == "capture-limit") {
      capture.max_bytes = parse_byte_size(name, text);
    } else {
      set_option(spec, name, text, directory);
    }
  }
  if (capture.folder.empty() && !folder_for_advice.empty()) {
    // A few launches stand for a kernel, and leave room for the kernels that come later.
    constexpr Occurrences kFirstLaunches{1, 4};
    capture.folder = folder_for_advice;
    capture.is_temporary = true;
    if (capture.launches.empty()) capture.launches = {kFirstLaunches};
  }
  return {
      .device = load_device(spec.run.device, spec.run.settings),
      .device_name = spec.run.device,
      .device_settings = spec.run.settings,
      .compiler = spec.compile.compiler,
      .budget = spec.single().compile.budget,
      // A program reads its results, so no launch is sampled unless the user says so.
      .run = {.mode = spec.run.mode.value_or(sim::Mode::kTimed), .max_cycles = spec.run.max_cycles, .threads = threads},
      .check = spec.run.check,
      .advises = !folder_for_advice.empty(),
      .capture = capture};
}

}  // namespace gcnsim::frontend
