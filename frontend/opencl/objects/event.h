#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "frontend/opencl/objects/context.h"

namespace gcnsim::frontend::icd {

class Queue;

// The progress of a command, or a user event. Its status counts down to CL_COMPLETE, or below that to an error.
class Event : public Object<Event, cl_event, CL_INVALID_EVENT> {
 public:
  using Callback = std::function<void(cl_event event, cl_int status)>;

  explicit Event(Context& context);
  Event(Queue& queue, cl_command_type type);

  Context& context() const { return *context_; }
  Queue* queue() const { return queue_.get(); }  // null for a user event
  cl_command_type type() const { return type_; }

  cl_int status() const { return status_; }
  bool has_ended() const { return status_ <= CL_COMPLETE; }
  bool has_failed() const { return status_ < CL_COMPLETE; }
  // Notes the device's time, and calls back those who asked for this status.
  void advance_to(cl_int status);
  void on_status(cl_int status, Callback callback);

  // The status, for the program: having seen a failure, it may use the queue again.
  cl_int reveal_status() const;
  cl_int wait() const;

  // When it reached a status, in simulated nanoseconds. Nothing unless it is complete and its queue profiles.
  std::optional<cl_ulong> time_of(cl_int status) const;

 private:
  struct Subscription {
    cl_int status;
    Callback callback;
  };
  void call_subscribers();

  std::shared_ptr<Context> context_;
  std::shared_ptr<Queue> queue_;
  cl_command_type type_ = CL_COMMAND_USER;
  bool is_profiled_ = false;
  cl_int status_ = CL_SUBMITTED;
  std::array<cl_ulong, CL_QUEUED + 1> times_{};
  std::vector<Subscription> subscriptions_;
};

using Events = std::vector<std::shared_ptr<Event>>;

// Throws `invalid` for a bad handle, and CL_INVALID_CONTEXT for an event of another context.
Events events_of(const Context& context, cl_uint count, const cl_event* handles, cl_int invalid);

}  // namespace gcnsim::frontend::icd
