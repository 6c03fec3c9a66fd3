#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/spec/spec.h"

namespace gcnsim::tools {

std::string gcnsim_version();

// Where a file's points came from. Their devices go straight to the writer, since a study may have thousands.
struct Provenance {
  std::string command;                   // "study", "tune", "sweep" or "run"
  std::string fingerprint;               // of all that decides a study's or a search's results; else empty
  std::string study;                     // the text of the study file, likewise
  std::vector<std::string> varied;       // the columns of the settings that vary, in the study's order
  std::vector<std::string> axis_values;  // of each of those, as a JSON list of texts
  std::string version = gcnsim_version();
  std::map<std::string, std::string> sources;    // the hash of each input file, by its path
  std::map<std::string, std::string> compilers;  // the first line of each one's --version, by its name

  // Throws InputError if it cannot be read.
  void add_source(const std::filesystem::path& file);
  // An empty name means the default. One that cannot run is left out: its points give the reason.
  void add_compiler(std::string_view name);
  // Its file and, unless that is machine code, its compiler. What is known already costs nothing.
  void add_launch(const frontend::CompileSpec& spec);

  bool operator==(const Provenance&) const = default;
};

}  // namespace gcnsim::tools
