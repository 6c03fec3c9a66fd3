#include "frontend/opencl/objects/event.h"

#include <algorithm>
#include <span>
#include <utility>

#include "frontend/opencl/objects/device.h"
#include "frontend/opencl/objects/queue.h"

namespace gcnsim::frontend::icd {

Event::Event(Context& context) : context_(context.shared_from_this()) {}

Event::Event(Queue& queue, cl_command_type type)
    : context_(queue.context().shared_from_this()),
      queue_(queue.shared_from_this()),
      type_(type),
      is_profiled_((queue.properties() & CL_QUEUE_PROFILING_ENABLE) != 0) {
  advance_to(CL_QUEUED);
}

void Event::advance_to(cl_int status) {
  status_ = status;
  if (!has_failed()) times_.at(status) = Device::get().now_ns();
  call_subscribers();
  if (has_ended()) Runtime::get().wake_waiters();
}

void Event::on_status(cl_int status, Callback callback) {
  subscriptions_.push_back({status, std::move(callback)});
  call_subscribers();
}

void Event::call_subscribers() {
  const auto is_due = [&](const Subscription& subscription) { return status_ <= subscription.status; };
  for (const Subscription& subscription : subscriptions_) {
    if (!is_due(subscription)) continue;
    Runtime::get().call_back(
        [event = shared_from_this(), callback = subscription.callback,
         status = has_failed() ? status_ : subscription.status] { callback(event->handle(), status); });
  }
  std::erase_if(subscriptions_, is_due);
}

cl_int Event::reveal_status() const {
  if (has_failed() && queue_ != nullptr) queue_->acknowledge_fault();
  return status_;
}

cl_int Event::wait() const {
  Runtime::get().wait_until([&] { return has_ended(); });
  return reveal_status();
}

std::optional<cl_ulong> Event::time_of(cl_int status) const {
  return is_profiled_ && status_ == CL_COMPLETE ? std::optional(times_.at(status)) : std::nullopt;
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
