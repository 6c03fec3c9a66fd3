#include "frontend/opencl/objects/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace gcnsim::frontend::icd {

namespace {

// The argument is a pointer to a handle, and either may be null.
KernelObject::Argument buffer_argument(const Context& context, const void* value) {
  cl_mem handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, sizeof(cl_mem));
  if (handle == nullptr) return {.is_set = true};
  Buffer& buffer = Buffer::from(handle);
  require(&buffer.context() == &context, CL_INVALID_MEM_OBJECT);
  return {.is_set = true, .is_null = false, .buffer = buffer.weak_from_this()};
}

}  // namespace

KernelObject::KernelObject(Program& program, const KernelInfo& info)
    : program_(program.shared_from_this()),
      info_(info),
      code_(program.executable().build(info.name).kernel),
      arguments_(code_.parameters.size()) {
  program_->attach_kernel();
}

KernelObject::~KernelObject() { program_->detach_kernel(); }

void KernelObject::set_argument(cl_uint position, std::size_t size, const void* value) {
  require(position < arguments_.size(), CL_INVALID_ARG_INDEX);
  const KernelParameter& parameter = code_.parameters[position];
  switch (parameter.kind) {
    case KernelParameter::Kind::kValue:
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      require(size == parameter.bytes, CL_INVALID_ARG_SIZE);
      arguments_[position] = {.is_set = true, .value = {static_cast<const char*>(value), size}};
      break;
    case KernelParameter::Kind::kBuffer:
      require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
      arguments_[position] = buffer_argument(context(), value);
      break;
    case KernelParameter::Kind::kLocal:
      require(value == nullptr, CL_INVALID_ARG_VALUE);
      require(size != 0, CL_INVALID_ARG_SIZE);
      arguments_[position] = {.is_set = true, .local_bytes = size};
      break;
    case KernelParameter::Kind::kUnsupported:
      require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
      throw Error(parameter.type_name == "sampler_t" ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT,
                  fmt::format("in kernel '{}': the type {} is not supported", info_.name, parameter.type_name));
  }
}

LdsLayout KernelObject::lds_layout(const Kernel& code) const {
  std::vector<std::uint64_t> local_bytes(arguments_.size());
  std::ranges::transform(arguments_, local_bytes.begin(), &Argument::local_bytes);
  return lay_out_lds(code, local_bytes, 0);
}

void KernelObject::warn_once(std::string_view warning) {
  if (!std::exchange(has_warned_, true)) fmt::print(stderr, "gcnsim: warning: {}\n", warning);
}

}  // namespace gcnsim::frontend::icd
