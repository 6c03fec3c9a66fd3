#include "frontend/opencl/objects/event.h"

#include <span>
#include <utility>

#include "frontend/opencl/objects/device.h"
#include "frontend/opencl/objects/queue.h"

namespace gcnsim::frontend::icd {

namespace {

CommandEvent::Stage stage_of(cl_int status) { return static_cast<CommandEvent::Stage>(CL_QUEUED - status); }

}  // namespace

Event::Event(Context& context) : CommandEvent(Device::get(), Stage::kSubmitted), context_(context.shared_from_this()) {}

Event::Event(Queue& queue, cl_command_type type)
    : CommandEvent(Device::get(), Stage::kQueued),
      context_(queue.context().shared_from_this()),
      queue_(queue.shared_from_this()),
      type_(type),
      is_profiled_((queue.properties() & CL_QUEUE_PROFILING_ENABLE) != 0) {}

void Event::on_status(cl_int status, Callback callback) {
  on_stage(stage_of(status), [this, status, callback = std::move(callback)] {
    ApiLock::get().call_back([event = shared_from_this(), callback, told = has_failed() ? error() : status] {
      callback(event->handle(), told);
    });
  });
}

cl_int Event::reveal_status() const {
  if (has_failed() && queue_ != nullptr) queue_->acknowledge_fault();
  return has_failed() ? error() : CL_QUEUED - static_cast<cl_int>(stage());
}

cl_int Event::wait() const {
  Device::get().agenda().wait_until([&] { return has_ended(); });
  return reveal_status();
}

std::optional<cl_ulong> Event::profiled_time(cl_int status) const {
  return is_profiled_ && has_ended() && !has_failed() ? std::optional(time_of(stage_of(status))) : std::nullopt;
}

Events events_of(const Context& context, cl_uint count, const cl_event* handles, cl_int invalid) {
  require((count == 0) == (handles == nullptr), invalid);
  Events events;
  for (cl_event handle : std::span(handles, count)) {
    Event& event = Event::from(handle, invalid);
    require(&event.context() == &context, CL_INVALID_CONTEXT);
    events.push_back(event.shared_from_this());
  }
  return events;
}

}  // namespace gcnsim::frontend::icd
