#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/opencl/objects/object.h"

namespace gcnsim::frontend::icd {

class Context : public Object<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  using Listener = std::function<void(const std::string& message)>;

  Context(std::vector<cl_context_properties> properties, Listener listener)
      : properties_(std::move(properties)), listener_(std::move(listener)) {}

  const std::vector<cl_context_properties>& properties() const { return properties_; }

  void tell_program(const std::string& message) const { ApiLock::get().call_back(std::bind_front(listener_, message)); }

 private:
  std::vector<cl_context_properties> properties_;
  Listener listener_;
};

}  // namespace gcnsim::frontend::icd
