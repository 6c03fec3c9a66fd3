#include "frontend/hip/objects/stream.h"

#include <algorithm>
#include <cstdio>

#include "frontend/hip/objects/callback_thread.h"
#include "frontend/hip/objects/device.h"
#include "frontend/hip/objects/event.h"
#include "frontend/hip/objects/graph.h"
#include "frontend/hip/objects/stream_capture.h"
#include "frontend/runtime/api_lock.h"

namespace gcnsim::frontend::hip {

namespace {

// The streams that may have unfinished commands, which keeps them alive.
std::vector<std::shared_ptr<Stream>>& busy_streams() {
  static auto& streams = *new std::vector<std::shared_ptr<Stream>>;
  return streams;
}

// A stream that is made on first use, and again after a reset.
class DefaultStream {
 public:
  DefaultStream() = default;
  ~DefaultStream() {
    const ApiLock::Call call;
    if (const std::shared_ptr<Stream> stream = find()) stream->destroy_if_programs();
  }
  DefaultStream(const DefaultStream&) = delete;
  DefaultStream& operator=(const DefaultStream&) = delete;

  Stream& get() {
    if (find() == nullptr) made_ = Stream::from(Stream::create(hipStreamDefault, 0)).weak_from_this();
    return *find();
  }

 private:
  std::shared_ptr<Stream> find() const {
    const std::shared_ptr<Stream> stream = made_.lock();
    return stream != nullptr && Stream::find(stream->handle()) != nullptr ? stream : nullptr;
  }

  std::weak_ptr<Stream> made_;
};

hipError_t code_of(Fault::Cause cause) {
  switch (cause) {
    case Fault::Cause::kMemory:
      return hipErrorIllegalAddress;
    case Fault::Cause::kAssertion:
      return hipErrorAssert;
    case Fault::Cause::kHang:
      return hipErrorLaunchTimeOut;
    case Fault::Cause::kOther:
      break;
  }
  return hipErrorLaunchFailure;
}

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

void wait_for(const CommandEvents& commands) {
  const auto have_ended = [&] { return std::ranges::all_of(commands, &CommandEvent::has_ended); };
  if (have_ended()) return;
  if (is_callback_thread()) refuse_unsupported("waiting for the device in a host function");
  Device::get().agenda().wait_until(have_ended);
}

Stream::Stream(unsigned flags, int priority, std::vector<int> cus)
    : CommandQueue(Device::get(), {.failed_wait = hipErrorLaunchFailure, .after_fault = hipErrorLaunchFailure}),
      flags_(flags),
      priority_(priority),
      cus_(std::move(cus)) {
  if ((flags_ & hipStreamNonBlocking) != 0) ++non_blocking_streams_;
}

Stream::~Stream() {
  if ((flags_ & hipStreamNonBlocking) != 0) --non_blocking_streams_;
}

Stream& Stream::named(hipStream_t handle) {
  if (handle == hipStreamPerThread || (handle == nullptr && PerThreadDefault::is_active())) {
    thread_local DefaultStream own;
    return own.get();
  }
  constexpr isa::Address kLegacyStream = 1;  // hipStreamLegacy, from HIP 6
  if (address_of(handle) > kLegacyStream) return from(handle);
  static DefaultStream& shared = *new DefaultStream;
  Stream& stream = shared.get();
  stream.is_null_stream_ = true;
  return stream;
}

void Stream::wait_for_all() {
  CommandEvents latest;
  for (const std::shared_ptr<Stream>& stream : busy_streams()) latest.push_back(stream->latest_);
  wait_for(latest);
}

void Stream::require_apart_from_captures() const {
  if (!is_null_stream_) return;
  for (const std::shared_ptr<StreamCapture>& capture : StreamCapture::ongoing())
    if (capture->has_blocking_stream()) capture->invalidate(hipErrorStreamCaptureImplicit);
}

void Stream::enqueue(const Operation& operation) {
  require_apart_from_captures();
  const auto* wait = std::get_if<EventWait>(&operation);
  if (const std::shared_ptr<StreamCapture> joined = wait != nullptr ? wait->event->capture() : nullptr)
    return joined->join(*this, wait->event->captured_nodes());
  if (capture_ != nullptr) return capture_->add(*this, operation);
  Device::get().require_no_known_failure();
  const auto keep_alive = shared_from_this();
  run(operation, true);
}

void Stream::perform(const Operation& operation) {
  if (capture_ != nullptr) capture_->invalidate(hipErrorStreamCaptureUnsupported);
  const auto keep_alive = shared_from_this();
  enqueue(operation);
  synchronise();
}

void Stream::run(const Operation& operation, bool may_block) {
  Allocations& allocations = Device::get().allocations();
  const Overloaded cases{
      [](const Nothing&) {},
      [&](const HostCall& call) { run_host_call(call); },
      [&](const EventRecord& record) {
        add_command(no_work);
        record.event->record(latest_);
      },
      [&](const EventWait& wait) {
        if (wait.event->marker() != nullptr) add_command(no_work, {wait.event->marker()});
      },
      [&](const ChildGraph& child) {
        for (const std::shared_ptr<Node>& node : child.graph->in_order())
          if (node->is_enabled) run(node->operation, false);
      },
      [&](const Allocate& allocate) { allocations.add(allocate.allocation); },
      [&](const Free& free) {
        // The command keeps the memory until those before it have run.
        const std::shared_ptr<Allocation> allocation = allocations.find(free.pointer);
        require(allocation != nullptr && allocation->kind() == Allocation::Kind::kDevice &&
                    allocations.remove(free.pointer) != nullptr,
                hipErrorInvalidValue);
        add_command([allocation] { return no_work(); });
      },
      [&](const KernelCall& launch) {
        // In HIP, a lower number is a higher priority.
        run_on_device(device_work(launch, {may_overlap(), static_cast<sim::Priority>(-priority_), cus_}), may_block);
      },
      [&](const auto& transfer) { run_on_device(device_work(transfer), may_block); }};
  std::visit(cases, operation);
}

void Stream::run_on_device(DeviceWork work, bool may_block) {
  add_command(std::move(work.run));
  if (work.uses_pageable_memory && may_block) wait_for({latest_});
}

void Stream::run_host_call(const HostCall& call) {
  Device& device = Device::get();
  const auto returned = std::make_shared<CommandEvent>(device, CommandEvent::Stage::kSubmitted);
  add_command(no_work);
  latest_->on_stage(CommandEvent::Stage::kEnded, [call, returned, &device] {
    const auto function = [call, status = device.failure()] {
      if (call.callback) call.callback(status);
      if (!call.callback && status == hipSuccess) call.plain.fn(call.plain.userData);
    };
    call_on_callback_thread(function, [returned, &device] {
      returned->advance_to(CommandEvent::Stage::kEnded);
      device.agenda().start_unblocked();
    });
    device.agenda().expect_of_host([returned] { return returned->has_ended(); });
  });
  add_command(no_work, {returned});
  if (!is_callback_thread()) device.agenda().wait_for_what_is_expected();
}

void Stream::add_command(Work work, CommandEvents waits) {
  std::erase_if(busy_streams(), [](const std::shared_ptr<Stream>& stream) { return stream->latest_->has_ended(); });
  std::ranges::move(implicit_waits(), std::back_inserter(waits));
  Device& device = Device::get();
  latest_ = std::make_shared<CommandEvent>(device, CommandEvent::Stage::kQueued);
  submit(
      Role::kOther, [work = std::move(work), &device] { return device.failure() == hipSuccess ? work() : no_work(); },
      std::move(waits), latest_);
  if (!latest_->has_ended() && std::ranges::count(busy_streams(), shared_from_this()) == 0)
    busy_streams().push_back(shared_from_this());
}

CommandEvents Stream::implicit_waits() const {
  CommandEvents waits;
  for (const std::shared_ptr<Stream>& other : busy_streams()) {
    const bool both_block = ((flags_ | other->flags_) & hipStreamNonBlocking) == 0;
    if (both_block && is_null_stream_ != other->is_null_stream_) waits.push_back(other->latest_);
  }
  return waits;
}

CommandEvents Stream::unfinished_work() {
  if (capture_ != nullptr) capture_->invalidate(hipErrorStreamCaptureUnsupported);
  require_apart_from_captures();
  CommandEvents work = is_null_stream_ ? implicit_waits() : CommandEvents();
  if (latest_ != nullptr) work.push_back(latest_);
  std::erase_if(work, std::mem_fn(&CommandEvent::has_ended));
  return work;
}

void Stream::synchronise() {
  const auto keep_alive = shared_from_this();
  wait_for(unfinished_work());
  Device::get().report_failure();
}

bool Stream::is_idle() {
  const auto keep_alive = shared_from_this();
  const CommandEvents work = unfinished_work();
  const auto has_ended = [&] { return std::ranges::all_of(work, &CommandEvent::has_ended); };
  Device::get().agenda().poll(has_ended);
  Device::get().report_failure();
  return has_ended();
}

int Stream::report_failure(const std::exception& error) {
  std::fprintf(stderr, "gcnsim: %s\n", error.what());
  const auto* fault = dynamic_cast<const Fault*>(&error);
  if (Device::get().failure() == hipSuccess)
    Device::get().fail(code_of(fault != nullptr ? fault->cause() : Fault::Cause::kOther));
  return Device::get().failure();
}

}  // namespace gcnsim::frontend::hip
