#include "frontend/opencl/program/program_code.h"

#include <algorithm>

namespace gcnsim::frontend {

ProgramCode::ProgramCode(const Clang& clang, PortableSource source, const isa::Target& target, const Budget& budget)
    : Executable(clang, std::move(source), target), budget_(budget), warnings_(module()->warnings()) {
  const IrText ir(module()->ir());
  for (const IrKernel& kernel : module()->kernels()) kernels_.push_back(describe_kernel(ir, kernel));
  if (const std::string more = compile_all(budget); !more.empty()) warnings_ += (warnings_.empty() ? "" : "\n") + more;
}

const KernelInfo* ProgramCode::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels_, name, &KernelInfo::name);
  return found == kernels_.end() ? nullptr : &*found;
}

}  // namespace gcnsim::frontend
