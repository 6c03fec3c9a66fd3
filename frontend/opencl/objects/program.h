#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "frontend/opencl/objects/context.h"
#include "frontend/opencl/program/program_compiler.h"

namespace gcnsim::frontend::icd {

// A program's source or binary, and what its last build, compile or link made of that.
class Program : public Object<Program, cl_program, CL_INVALID_PROGRAM> {
 public:
  struct Step {
    std::function<BuiltProgram(const ProgramCompiler& compiler, const std::string& options)> work;
    cl_int bad_options;  // the codes for what can go wrong
    cl_int failure;
  };

  // With neither source nor binary, it is the result of a link.
  explicit Program(Context& context, std::optional<std::string> source = {}, std::optional<ProgramBinary> binary = {});
  ~Program();

  Context& context() const { return *context_; }
  const std::optional<std::string>& source() const { return source_; }
  const std::optional<ProgramBinary>& binary() const { return binary_; }
  cl_build_status status() const { return status_; }
  std::string options() const { return options_.value_or(""); }
  const std::string& log() const { return log_; }
  // False where a source was built with options that did not ask for it.
  bool describes_arguments() const;
  // Throws unless it has been built.
  const ProgramCode& executable() const;
  // OpenCL asks for a build of an executable's binary too, but drivers do not insist, and programs leave it out.
  void build_if_executable_binary();

  // Builds, compiles or links, without the lock. Returns the resulting error code; throws if it cannot start.
  cl_int make(const std::optional<std::string>& options, const Step& step);
  Step build_step() const;

  // Counts the program's kernels, since it cannot be built again while it has any.
  void attach_kernel() { ++kernels_; }
  void detach_kernel() { --kernels_; }

 private:
  void unload();

  std::shared_ptr<Context> context_;
  std::optional<std::string> source_;
  std::optional<ProgramBinary> binary_;
  cl_build_status status_ = CL_BUILD_NONE;
  std::optional<std::string> options_;
  std::string log_;
  std::shared_ptr<const ProgramCode> executable_;
  int kernels_ = 0;
};

}  // namespace gcnsim::frontend::icd
