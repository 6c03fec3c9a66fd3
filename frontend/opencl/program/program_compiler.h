#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "frontend/compiler/budget.h"
#include "frontend/compiler/clang.h"
#include "frontend/opencl/program/build_options.h"
#include "frontend/opencl/program/headers.h"
#include "frontend/opencl/program/program_binary.h"
#include "frontend/opencl/program/program_code.h"

namespace gcnsim::frontend {

struct BuiltProgram {
  ProgramBinary binary;
  std::string log;
  std::shared_ptr<const ProgramCode> executable;  // null for objects and libraries
};

// OpenCL's build, compile and link for one device. Several threads may share one.
// Each throws OptionsError, or else CompileError with the build log as its message.
class ProgramCompiler {
 public:
  // The budget applies to every kernel. An empty `compiler` means the default. Throws InputError if that cannot run.
  explicit ProgramCompiler(const isa::Target& target, const Budget& budget = {}, std::string_view compiler = {});

  BuiltProgram build(std::string_view source, std::string_view options) const;
  // The options are only checked, since a binary has its own.
  BuiltProgram build(ProgramBinary binary, std::string_view options) const;
  BuiltProgram compile(std::string_view source, std::string_view options,
                       std::span<const EmbeddedHeader> headers = {}) const;
  // The inputs are objects and libraries.
  BuiltProgram link(std::span<const ProgramBinary> inputs, std::string_view options) const;

 private:
  ProgramUnit read_unit(std::string_view source, std::string_view options,
                        std::span<const EmbeddedHeader> headers) const;
  ProgramBinary binary_of(ProgramType type, std::vector<ProgramUnit> units) const;
  // Without the device library, which a linked program needs only once.
  Module unlinked_module(ProgramUnit unit) const;
  std::string linked_ir(std::span<const ProgramUnit> units) const;
  BuiltProgram make_executable(std::vector<ProgramUnit> units) const;

  const isa::Target* target_;
  Budget budget_;
  Clang clang_;
};

}  // namespace gcnsim::frontend
