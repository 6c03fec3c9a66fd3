#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "frontend/opencl/objects/context.h"
#include "frontend/runtime/queue.h"

namespace gcnsim::frontend::icd {

class Queue;

// A command's event or a user event. OpenCL's status counts down to CL_COMPLETE, or below that to an error.
class Event : public Object<Event, cl_event, CL_INVALID_EVENT>, public CommandEvent {
 public:
  using Callback = std::function<void(cl_event event, cl_int status)>;

  explicit Event(Context& context);
  Event(Queue& queue, cl_command_type type);

  Context& context() const { return *context_; }
  Queue* queue() const { return queue_.get(); }  // null for a user event
  cl_command_type type() const { return type_; }

  void on_status(cl_int status, Callback callback);
  // Returns the status to the program. Once the program has seen a failure, it may use the queue again.
  cl_int reveal_status() const;
  cl_int wait() const;
  // When it reached a status, in simulated nanoseconds. Nothing unless it is complete and its queue profiles.
  std::optional<cl_ulong> profiled_time(cl_int status) const;

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<Queue> queue_;
  cl_command_type type_ = CL_COMMAND_USER;
  bool is_profiled_ = false;
};

using Events = std::vector<std::shared_ptr<Event>>;

// Throws `invalid` for a bad handle, and CL_INVALID_CONTEXT for an event of another context.
Events events_of(const Context& context, cl_uint count, const cl_event* handles, cl_int invalid);

}  // namespace gcnsim::frontend::icd
