#pragma once

#include <string>

#include "frontend/code_object/code_object.h"
#include "frontend/compiler/clang.h"

// Functions that the compiler leaves as calls, and what they need.
namespace gcnsim::frontend {

// Options that inline all but noinline functions, as a callee ignores its kernel's budget. ROCm 5 always passes them.
inline Clang::Arguments inlining_options() {
  return {"-mllvm", "-amdgpu-function-calls=false", "-mllvm", "-amdgpu-early-inline-all=true"};
}

// Counts the functions of a code object that are not kernels.
std::ptrdiff_t count_callees(const std::string& file);

// A flat pointer to scratch or LDS needs that memory's aperture, which gfx7 and gfx8 load from memory. Under code
// object v5, LLVM has a callee load it through a null pointer. Under v4 it reads the queue.
bool may_lose_apertures(const std::string& file, const isa::Target& target);

// The options that avoid that fault. Empty for a target that needs none.
Clang::Arguments options_keeping_apertures(const isa::Target& target);

// Throws InputError if the kernel can reach such a load through null. It guards code that gcnsim cannot recompile.
void require_apertures(const CodeObject& object, const Kernel& kernel);

}  // namespace gcnsim::frontend
