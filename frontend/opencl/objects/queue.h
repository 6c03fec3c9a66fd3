#pragma once

#include <functional>
#include <memory>

#include "frontend/opencl/objects/context.h"
#include "frontend/opencl/objects/event.h"

namespace gcnsim::frontend::icd {

struct Command {
  cl_command_type type;
  Work work = no_work;  // it owns the objects that it uses
  bool is_blocking = false;
};

// The last three arguments of every clEnqueue call.
struct EventArguments {
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* result = nullptr;
};

class Queue : public Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE>, public CommandQueue {
 public:
  static constexpr cl_command_queue_properties kKnownProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context& context, cl_command_queue_properties properties);
  ~Queue() override { --count_; }

  Context& context() const { return *context_; }
  cl_command_queue_properties properties() const { return properties_; }
  void set_properties(cl_command_queue_properties properties);

  // Shares a buffer or kernel with a command. Throws if it is of another context.
  template <typename T>
  std::shared_ptr<T> share(T& object) const {
    require(&object.context() == context_.get(), CL_INVALID_CONTEXT);
    return object.shared_from_this();
  }

  // Starts the command now, or when what holds it up has ended. Throws if it blocks and fails.
  void enqueue(Command command, const EventArguments& events);
  // Waits for every command so far. Throws after a fault.
  void finish();

 private:
  int report_failure(const std::exception& error) override;
  bool has_rivals() const override { return count_ > 1; }

  inline static int count_ = 0;
  std::shared_ptr<Context> context_;
  cl_command_queue_properties properties_ = 0;
};

}  // namespace gcnsim::frontend::icd
