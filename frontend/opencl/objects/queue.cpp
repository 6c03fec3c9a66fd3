#include "frontend/opencl/objects/queue.h"

#include <algorithm>
#include <utility>

#include "frontend/opencl/objects/device.h"

namespace gcnsim::frontend::icd {

namespace {

constexpr cl_int kFaultStatus = CL_OUT_OF_RESOURCES;

CommandQueue::Role role_of(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK:
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT:
    case CL_COMMAND_FILL_BUFFER:
      return CommandQueue::Role::kNewWork;
    case CL_COMMAND_MARKER:
      return CommandQueue::Role::kMarker;
    case CL_COMMAND_BARRIER:
      return CommandQueue::Role::kBarrier;
    default:
      return CommandQueue::Role::kOther;
  }
}

}  // namespace

Queue::Queue(Context& context, cl_command_queue_properties properties)
    : CommandQueue(Device::get(),
                   {.failed_wait = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, .after_fault = kFaultStatus}),
      context_(context.shared_from_this()) {
  set_properties(properties);
  ++count_;
}

void Queue::set_properties(cl_command_queue_properties properties) {
  require((properties & ~kKnownProperties) == 0, CL_INVALID_VALUE);
  properties_ = properties;
  set_in_order((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0);
}

void Queue::enqueue(Command command, const EventArguments& events) {
  const Events waits = events_of(*context_, events.wait_count, events.wait_list, CL_INVALID_EVENT_WAIT_LIST);
  const auto event = std::make_shared<Event>(*this, command.type);
  submit(role_of(command.type), std::move(command.work), {waits.begin(), waits.end()}, event);
  if (command.is_blocking && event->wait() != CL_COMPLETE) throw ApiError(event->error());
  if (events.result != nullptr) *events.result = event->retain();
}

void Queue::finish() {
  const auto keep_alive = shared_from_this();
  require(drain(), kFaultStatus);
}

int Queue::report_failure(const std::exception& error) {
  context_->tell_program(error.what());
  return report_current_exception();
}

}  // namespace gcnsim::frontend::icd
