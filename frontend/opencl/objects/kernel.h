#pragma once

#include <cstdint>
#include <map>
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
  KernelObject(Program& program, const KernelInfo& info);
  ~KernelObject();

  Context& context() const { return program_->context(); }
  Program& program() const { return *program_; }
  const KernelInfo& info() const { return info_; }
  // The kernel as compiled for the default group size. Every build of it has the same parameters.
  const Kernel& code() const { return code_; }

  void set_argument(cl_uint position, std::size_t size, const void* value);
  // The LDS that a group needs, with the current local arguments.
  int lds_bytes() const { return lay_out_lds(code_, arguments_, 0).bytes; }
  // Records a launch with the current arguments. Throws if one is missing or the group cannot fit a CU.
  LaunchRecord record_launch(const Grid& grid) const;
  // A program may launch a kernel thousands of times, so only its first warning is shown.
  void warn_once(std::string_view warning);

 private:
  std::shared_ptr<Program> program_;
  const KernelInfo& info_;
  Kernel code_;
  std::vector<KernelArgument> arguments_;
  std::vector<bool> is_set_;
  std::map<cl_uint, std::weak_ptr<Buffer>> buffers_;  // by position; OpenCL forbids a kernel to keep them alive
  bool has_warned_ = false;
};

}  // namespace gcnsim::frontend::icd
