#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compiler/budget_plan.h"
#include "frontend/compiler/module.h"
#include "frontend/launch/build.h"
#include "frontend/opencl/program/kernel_info.h"

namespace gcnsim::frontend {

// One file and its options, from which `gcnsim run` makes the same code anywhere.
struct PortableSource {
  std::string extension;  // ".cl", or ".ll" for a program linked from several sources
  std::string text;       // with its headers in it
  Clang::Arguments options;
};

// An OpenCL program's kernels as machine code, all under one budget. Several threads may share one.
class Executable {
 public:
  // Throws CompileError.
  Executable(const Clang& clang, PortableSource source, const isa::Target& target, const Budget& budget);

  const PortableSource& source() const { return source_; }
  const std::string& warnings() const { return warnings_; }
  std::span<const KernelInfo> kernels() const { return kernels_; }
  // Null if there is none of that name.
  const KernelInfo* find_kernel(std::string_view name) const;

  // The kernel's code for groups of that many work-items. It compiles again only if they exceed the kernel's
  // compiled_group_items. The result lives as long as this does. Throws InputError.
  const Build& build(std::string_view kernel, int group_items = 1) const;

  // A kernel's parameters with the types behind typedefs and structs, which may take another run of the compiler.
  const std::vector<KernelParameter>& typed_parameters(const Kernel& kernel) const;

 private:
  // Runs the back end once for all of them, and returns its warnings.
  std::string add_builds(std::span<const BudgetPlan> plans) const;

  PortableSource source_;
  Budget budget_;
  Module module_;
  std::string warnings_;
  std::vector<KernelInfo> kernels_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, int>, Build> builds_;  // by kernel and group bound
  mutable std::map<std::string, Kernel> typed_kernels_;
};

}  // namespace gcnsim::frontend
