#include "frontend/runtime/queue.h"

#include <algorithm>
#include <utility>

#include "frontend/runtime/api_lock.h"

namespace gcnsim::frontend {

namespace {

bool have_ended(const CommandEvents& events) { return std::ranges::all_of(events, &CommandEvent::has_ended); }

}  // namespace

void CommandEvent::advance_to(Stage stage, int error) {
  stage_ = stage;
  error_ = error;
  times_.at(static_cast<std::size_t>(stage)) = runtime_.agenda().now_ns();
  notify_those_due();
  if (has_ended()) ApiLock::get().wake_waiters();
}

void CommandEvent::on_stage(Stage stage, std::function<void()> notify) {
  subscriptions_.emplace_back(stage, std::move(notify));
  notify_those_due();
}

void CommandEvent::notify_those_due() {
  for (auto& [stage, notify] : std::exchange(subscriptions_, {})) {
    if (stage <= stage_)
      notify();
    else
      subscriptions_.emplace_back(stage, std::move(notify));
  }
}

void CommandQueue::submit(Role role, Work work, CommandEvents waits, const std::shared_ptr<CommandEvent>& event) {
  CommandEvents earlier;
  if (role >= Role::kMarker && waits.empty() && !is_in_order_)
    earlier.assign(unfinished_.begin(), unfinished_.end());
  else if (barrier_ != nullptr)
    earlier = {barrier_};

  unfinished_.push_back(event);
  if (is_in_order_ || role == Role::kBarrier) barrier_ = event;
  runtime_.agenda().start_when_ready([this, role, work = std::move(work), waits = std::move(waits), earlier, event] {
    if (is_running_ || !have_ended(earlier) || !have_ended(waits)) return false;
    start(role, work, waits, event);
    return true;
  });
}

void CommandQueue::start(Role role, const Work& work, const CommandEvents& waits,
                         const std::shared_ptr<CommandEvent>& event) {
  if (std::ranges::any_of(waits, &CommandEvent::has_failed)) return end(event, codes_.failed_wait);
  if (health_ == Health::kFaultSeen && role == Role::kNewWork) health_ = Health::kSound;
  if (health_ != Health::kSound) return end(event, codes_.after_fault);
  event->advance_to(CommandEvent::Stage::kSubmitted);
  event->advance_to(CommandEvent::Stage::kRunning);
  is_running_ = true;
  runtime_.agenda().start(work, may_overlap(), [this, event](const std::exception_ptr& failure) {
    is_running_ = false;
    end(event, failure ? code_for(failure) : 0);
  });
}

int CommandQueue::code_for(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const std::exception& error) {
  health_ = Health::kFaulted;
  return report_failure(error);
}

void CommandQueue::end(const std::shared_ptr<CommandEvent>& event, int error) {
  event->advance_to(CommandEvent::Stage::kEnded, error);
  if (barrier_ == event) barrier_.reset();
  unfinished_.erase(std::ranges::find(unfinished_, event));
}

bool CommandQueue::may_overlap() const { return runtime_.settings().run.mode == sim::Mode::kTimed && has_rivals(); }

bool CommandQueue::drain() {
  const CommandEvents outstanding(unfinished_.begin(), unfinished_.end());
  runtime_.agenda().wait_until([&] { return have_ended(outstanding); });
  acknowledge_fault();
  return health_ == Health::kSound;
}

void CommandQueue::acknowledge_fault() {
  if (health_ == Health::kFaulted) health_ = Health::kFaultSeen;
}

}  // namespace gcnsim::frontend
