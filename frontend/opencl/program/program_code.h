#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/opencl/program/kernel_info.h"
#include "frontend/runtime/executable.h"

namespace gcnsim::frontend {

// An OpenCL program's kernels, all compiled under one budget, with what a client may ask about them.
class ProgramCode : public Executable {
 public:
  // Throws CompileError.
  ProgramCode(const Clang& clang, PortableSource source, const isa::Target& target, const Budget& budget);

  const std::string& warnings() const { return warnings_; }
  std::span<const KernelInfo> kernels() const { return kernels_; }
  // Null if there is none of that name.
  const KernelInfo* find_kernel(std::string_view name) const;
  Build build_for(std::string_view kernel, std::optional<int> group_items = {}) const {
    return build(kernel, budget_, {group_items});
  }

 private:
  Budget budget_;
  std::string warnings_;
  std::vector<KernelInfo> kernels_;
};

}  // namespace gcnsim::frontend
