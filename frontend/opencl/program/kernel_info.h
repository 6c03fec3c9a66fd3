#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/compiler/ir_text.h"

namespace gcnsim::frontend {

// A kernel parameter as the source declares it.
struct ArgumentInfo {
  enum class Space : std::uint8_t { kPrivate, kGlobal, kConstant, kLocal };  // in clang's order
  enum class Access : std::uint8_t { kNone, kReadOnly, kWriteOnly, kReadWrite };

  std::string name;
  std::string type_name;
  Space space = Space::kPrivate;
  Access access = Access::kNone;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
};

// What an OpenCL client may ask about a kernel's declaration.
struct KernelInfo {
  std::string name;
  std::string attributes;  // "reqd_work_group_size(8,8,1) vec_type_hint(float4)"
  std::vector<ArgumentInfo> arguments;
  // The group size that it was compiled for. A client that asks gets this, and so runs the code that a real
  // driver would give it.
  int compiled_group_items = 0;
  // The largest group that a launch may have. It is higher where only OpenCL's default bound is in the way.
  int max_group_items = 0;
};

KernelInfo describe_kernel(const IrText& ir, const IrKernel& kernel);

}  // namespace gcnsim::frontend
