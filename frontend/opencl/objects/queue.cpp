#include "frontend/opencl/objects/queue.h"

#include <algorithm>
#include <utility>

#include "frontend/opencl/objects/device.h"

namespace gcnsim::frontend::icd {

namespace {

constexpr cl_int kFaultStatus = CL_OUT_OF_RESOURCES;

bool have_ended(const Events& events) { return std::ranges::all_of(events, &Event::has_ended); }

bool is_marker_or_barrier(cl_command_type type) { return type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER; }

bool starts_new_work(const Command& command) {
  switch (command.type) {
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK:
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT:
    case CL_COMMAND_FILL_BUFFER:
      return true;
    default:
      return false;
  }
}

}  // namespace

Queue::Queue(Context& context, cl_command_queue_properties properties) : context_(context.shared_from_this()) {
  set_properties(properties);
}

void Queue::set_properties(cl_command_queue_properties properties) {
  require((properties & ~kKnownProperties) == 0, CL_INVALID_VALUE);
  properties_ = properties;
}

void Queue::enqueue(Command command, const EventArguments& events) {
  Events waits = events_of(*context_, events.wait_count, events.wait_list, CL_INVALID_EVENT_WAIT_LIST);
  const bool is_in_order = (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  Events earlier;
  if (is_marker_or_barrier(command.type) && waits.empty() && !is_in_order)
    earlier.assign(unfinished_.begin(), unfinished_.end());
  else if (barrier_ != nullptr)
    earlier = {barrier_};

  const auto event = unfinished_.emplace_back(std::make_shared<Event>(*this, command.type));
  if (is_in_order || command.type == CL_COMMAND_BARRIER) barrier_ = event;
  const bool is_blocking = command.is_blocking;
  context_->run_when_ready([command = std::move(command), waits = std::move(waits), earlier, event] {
    if (!have_ended(earlier) || !have_ended(waits)) return false;
    event->queue()->run(command, waits, *event);
    return true;
  });

  if (is_blocking && event->wait() != CL_COMPLETE) throw Error(event->status());
  if (events.result != nullptr) *events.result = event->retain();
}

void Queue::run(const Command& command, const Events& waits, Event& event) {
  event.advance_to(outcome(command, waits, event));
  if (barrier_.get() == &event) barrier_.reset();
  unfinished_.erase(std::ranges::find(unfinished_, event.shared_from_this()));
}

cl_int Queue::outcome(const Command& command, const Events& waits, Event& event) try {
  if (std::ranges::any_of(waits, &Event::has_failed)) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (health_ == Health::kFaultSeen && starts_new_work(command)) health_ = Health::kSound;
  if (health_ != Health::kSound) return kFaultStatus;
  event.advance_to(CL_SUBMITTED);
  event.advance_to(CL_RUNNING);
  Device::get().spend(command.work());
  return CL_COMPLETE;
} catch (const std::exception& error) {
  health_ = Health::kFaulted;
  context_->tell_program(error.what());
  return report_current_exception();
}

void Queue::finish() {
  const auto keep_alive = shared_from_this();
  const Events outstanding(unfinished_.begin(), unfinished_.end());
  Runtime::get().wait_until([&] { return have_ended(outstanding); });
  acknowledge_fault();
  require(health_ == Health::kSound, kFaultStatus);
}

void Queue::acknowledge_fault() {
  if (health_ == Health::kFaulted) health_ = Health::kFaultSeen;
}

}  // namespace gcnsim::frontend::icd
