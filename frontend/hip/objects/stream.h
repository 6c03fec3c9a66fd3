#pragma once

#include <memory>
#include <vector>

#include "frontend/hip/objects/operation.h"
#include "frontend/runtime/queue.h"

namespace gcnsim::frontend::hip {

class StreamCapture;

// While one lives, the null stream is this thread's own default stream, as it is for the calls whose names end in _spt.
class PerThreadDefault {
 public:
  PerThreadDefault() { is_active_ = true; }
  ~PerThreadDefault() { is_active_ = false; }
  PerThreadDefault(const PerThreadDefault&) = delete;
  PerThreadDefault& operator=(const PerThreadDefault&) = delete;

  static bool is_active() { return is_active_; }

 private:
  inline static thread_local bool is_active_ = false;
};

// Its operations run in order. Those of different streams may overlap.
class Stream : public Object<Stream, hipStream_t>, private CommandQueue {
 public:
  // `cus` are in ascending order, and none means all.
  Stream(unsigned flags, int priority, std::vector<int> cus = {});
  ~Stream() override;

  // Also takes the null stream and hipStreamPerThread.
  static Stream& named(hipStream_t handle);
  // Waits for everything that any stream has been given so far.
  static void wait_for_all();

  unsigned flags() const { return flags_; }
  int priority() const { return priority_; }
  const std::vector<int>& cus() const { return cus_; }
  bool is_null_stream() const { return is_null_stream_; }

  // Runs the operation in its turn, or adds it to the graph that the stream is captured into.
  void enqueue(const Operation& operation);
  // The same, and waits for it. Throws if a kernel has failed.
  void perform(const Operation& operation);
  // Both throw if a kernel has failed.
  void synchronise();
  bool is_idle();

  // Null unless the stream is being captured.
  const std::shared_ptr<StreamCapture>& capture() const { return capture_; }
  // Throws if this is the null stream, and using it would wait for a stream that is being captured.
  void require_apart_from_captures() const;

 private:
  friend class StreamCapture;

  void run(const Operation& operation, bool may_block);
  void run_on_device(DeviceWork work, bool may_block);
  void run_host_call(const HostCall& call);
  void add_command(Work work, CommandEvents waits = {});
  // The latest commands of the streams that this one follows by HIP's rule for the null stream.
  CommandEvents implicit_waits() const;
  CommandEvents unfinished_work();
  int report_failure(const std::exception& error) override;
  bool has_rivals() const override { return !is_null_stream_ || non_blocking_streams_ != 0; }

  inline static int non_blocking_streams_ = 0;
  unsigned flags_;
  int priority_;
  std::vector<int> cus_;
  bool is_null_stream_ = false;
  std::shared_ptr<CommandEvent> latest_;
  std::shared_ptr<StreamCapture> capture_;
};

// Waits for commands, and lets other threads make calls meanwhile.
void wait_for(const CommandEvents& commands);

}  // namespace gcnsim::frontend::hip
