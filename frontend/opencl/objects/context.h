#pragma once

#include <functional>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "frontend/opencl/objects/object.h"

namespace gcnsim::frontend::icd {

class Context : public Object<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  using Listener = std::function<void(const std::string& message)>;
  // Tries to run a command, and says whether that is done with.
  using Attempt = std::function<bool()>;

  Context(std::vector<cl_context_properties> properties, Listener listener)
      : properties_(std::move(properties)), listener_(std::move(listener)) {}

  const std::vector<cl_context_properties>& properties() const { return properties_; }

  void tell_program(const std::string& message) const { Runtime::get().call_back(std::bind_front(listener_, message)); }

  // Commands run as they are enqueued, so only a user event can hold one up.
  void run_when_ready(Attempt attempt) {
    if (!attempt()) blocked_.push_back(std::move(attempt));
  }
  // One pass is enough, since no command waits for a later one.
  void run_unblocked() {
    blocked_.remove_if([](const Attempt& attempt) { return attempt(); });
  }

 private:
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  std::list<Attempt> blocked_;
};

}  // namespace gcnsim::frontend::icd
