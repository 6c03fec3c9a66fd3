#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/code_object/code_object.h"
#include "frontend/compiler/module.h"
#include "frontend/spec/spec.h"

// Opens a launch's file, by its kind. Every function throws InputError.
namespace gcnsim::frontend {

// By the file's extension. Nothing for assembly and binaries.
std::optional<Language> source_language(const std::filesystem::path& file);
bool is_assembly_file(const std::filesystem::path& file);
bool is_assembly_by_hand(const std::filesystem::path& file);

// Checks the file's size against the limit, without reading it.
void require_input_within_limit(const std::filesystem::path& file);

// The target that the file was made for; null if any will do. Of a bundle's, `preferred` if it is among them.
const isa::Target* file_target(const CompileSpec& spec, const isa::Target& preferred);

std::shared_ptr<const Module> open_source(const CompileSpec& spec, const isa::Target& target);

// The files that the preprocessor reads for a source, but for the system's headers. None if it fails.
std::vector<std::filesystem::path> included_files(const CompileSpec& spec, const isa::Target& target);

struct MachineCode {
  std::shared_ptr<const CodeObject> object;
  std::string warnings;
  bool needs_lds = false;  // a bare list with DS instructions, which has no way to ask for LDS
};
// Assembles it, or finds in it the code object that has the launch's kernel.
MachineCode open_machine_code(const CompileSpec& spec, const isa::Target& target);

}  // namespace gcnsim::frontend
