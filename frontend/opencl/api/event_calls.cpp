#include <algorithm>

#include "frontend/opencl/api/entry.h"
#include "frontend/opencl/objects/device.h"

namespace gcnsim::frontend::icd {

namespace {

cl_event create_user_event(Context& context) { return Event::create(context); }

void set_user_event_status(Event& event, cl_int status) {
  require(event.queue() == nullptr, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  require(!event.has_ended(), CL_INVALID_OPERATION);
  event.advance_to(Event::Stage::kEnded, status);
  Device::get().agenda().start_unblocked();
}

void wait_for_events(cl_uint count, const cl_event* handles) {
  require(count > 0 && handles != nullptr, CL_INVALID_VALUE);
  const Events events = events_of(Event::from(handles[0]).context(), count, handles, CL_INVALID_EVENT);
  for (const auto& event : events) event->wait();
  require(std::ranges::none_of(events, &Event::has_failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void set_event_callback(Event& event, cl_int status, void (*callback)(cl_event, cl_int, void*), void* user_data) {
  require(callback != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
  event.on_status(status, [=](cl_event handle, cl_int reached) { callback(handle, reached, user_data); });
}

Info event_info(Event& event, cl_event_info name) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return Info::of<cl_command_queue>(event.queue() != nullptr ? event.queue()->handle() : nullptr);
    case CL_EVENT_CONTEXT:
      return Info::of<cl_context>(event.context().handle());
    case CL_EVENT_COMMAND_TYPE:
      return Info::of<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      Device::get().agenda().poll([kept = event.shared_from_this()] { return kept->has_ended(); });
      return Info::of<cl_int>(event.reveal_status());
    case CL_EVENT_REFERENCE_COUNT:
      return Info::of<cl_uint>(event.references());
    default:
      throw ApiError(CL_INVALID_VALUE);
  }
}

cl_int profiled_status(cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return CL_QUEUED;
    case CL_PROFILING_COMMAND_SUBMIT:
      return CL_SUBMITTED;
    case CL_PROFILING_COMMAND_START:
      return CL_RUNNING;
    case CL_PROFILING_COMMAND_END:
      return CL_COMPLETE;
    default:
      throw ApiError(CL_INVALID_VALUE);
  }
}

Info profiling_info(Event& event, cl_profiling_info name) {
  Device::get().agenda().run_until([kept = event.shared_from_this()] { return kept->has_ended(); });
  const std::optional<cl_ulong> time = event.profiled_time(profiled_status(name));
  require(time.has_value(), CL_PROFILING_INFO_NOT_AVAILABLE);
  return Info::of<cl_ulong>(*time);
}

}  // namespace

void add_event_calls(cl_icd_dispatch& table) {
  table.clCreateUserEvent = entry<create_user_event>;
  table.clSetUserEventStatus = entry<set_user_event_status>;
  table.clRetainEvent = entry<retain<Event>>;
  table.clReleaseEvent = entry<release<Event>>;
  table.clWaitForEvents = entry<wait_for_events>;
  table.clSetEventCallback = entry<set_event_callback>;
  table.clGetEventInfo = entry<event_info>;
  table.clGetEventProfilingInfo = entry<profiling_info>;
}

}  // namespace gcnsim::frontend::icd
