#include "tools/results/provenance.h"

#include "frontend/device/plugins.h"
#include "frontend/runtime/input_file.h"
#include "frontend/support/files.h"

namespace gcnsim::tools {

std::string gcnsim_version() { return GCNSIM_VERSION; }

void Provenance::add_source(const std::filesystem::path& file) {
  if (!sources.contains(file)) sources.emplace(file, frontend::hash_file(file).hex());
}

void Provenance::add_compiler(std::string_view name) {
  const std::string program(name.empty() ? frontend::kDefaultCompiler : name);
  if (compilers.contains(program)) return;
  try {
    const std::string answer = frontend::Clang(program).version();
    compilers[program] = answer.substr(0, answer.find('\n'));
  } catch (const InputError&) {
    return;
  }
}

void Provenance::add_launch(const frontend::CompileSpec& spec) {
  for (const auto& [file, contents] : frontend::outside_code()) sources[file] = contents.hex();
  add_source(spec.file);
  if (frontend::source_language(spec.file)) add_compiler(spec.compiler);
}

}  // namespace gcnsim::tools
