#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "frontend/arguments/assignments.h"
#include "frontend/opencl/objects/buffer.h"
#include "frontend/opencl/objects/program.h"

namespace gcnsim::frontend::icd {

// One of a program's kernels, with the arguments that have been set for it.
class KernelObject : public Object<KernelObject, cl_kernel, CL_INVALID_KERNEL> {
 public:
  // Which of these counts depends on the parameter's kind.
  struct Argument {
    bool is_set = false;
    std::string value;
    std::uint64_t local_bytes = 0;
    bool is_null = true;
    std::weak_ptr<Buffer> buffer;  // OpenCL forbids a kernel to keep it alive
  };

  KernelObject(Program& program, const KernelInfo& info);
  ~KernelObject();

  Context& context() const { return program_->context(); }
  Program& program() const { return *program_; }
  const KernelInfo& info() const { return info_; }
  // As compiled for groups of the usual size. Every build of it has the same parameters.
  const Kernel& code() const { return code_; }

  const std::vector<Argument>& arguments() const { return arguments_; }
  void set_argument(cl_uint position, std::size_t size, const void* value);
  // With the local arguments as they now are.
  LdsLayout lds_layout(const Kernel& code) const;
  // A program may launch a kernel thousands of times, so only its first warning is shown.
  void warn_once(std::string_view warning);

 private:
  std::shared_ptr<Program> program_;
  const KernelInfo& info_;
  const Kernel& code_;
  std::vector<Argument> arguments_;
  bool has_warned_ = false;
};

}  // namespace gcnsim::frontend::icd
