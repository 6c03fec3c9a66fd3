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
  // The group size that the kernel was compiled for. A client that asks for a size gets this one, and so runs the same
  // code as under a real driver.
  int compiled_group_items = 0;
  // The largest group that a launch may have. It exceeds compiled_group_items if that is just OpenCL's default bound.
  int max_group_items = 0;
};

KernelInfo describe_kernel(const IrText& ir, const IrKernel& kernel);

}  // namespace gcnsim::frontend
