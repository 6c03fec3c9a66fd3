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
  times_.at(static_cast<std::size_t>(stage)) = runtime_.now_ns();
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

void CommandQueue::submit(Role role, std::function<double()> work, CommandEvents waits,
                          const std::shared_ptr<CommandEvent>& event) {
  CommandEvents earlier;
  if (role >= Role::kMarker && waits.empty() && !is_in_order_)
    earlier.assign(unfinished_.begin(), unfinished_.end());
  else if (barrier_ != nullptr)
    earlier = {barrier_};

  unfinished_.push_back(event);
  if (is_in_order_ || role == Role::kBarrier) barrier_ = event;
  runtime_.run_when_ready([this, role, work = std::move(work), waits = std::move(waits), earlier, event] {
    if (!have_ended(earlier) || !have_ended(waits)) return false;
    event->advance_to(CommandEvent::Stage::kEnded, run(role, work, waits, *event));
    if (barrier_ == event) barrier_.reset();
    unfinished_.erase(std::ranges::find(unfinished_, event));
    return true;
  });
}

int CommandQueue::run(Role role, const std::function<double()>& work, const CommandEvents& waits,
                      CommandEvent& event) try {
  if (std::ranges::any_of(waits, &CommandEvent::has_failed)) return codes_.failed_wait;
  if (health_ == Health::kFaultSeen && role == Role::kNewWork) health_ = Health::kSound;
  if (health_ != Health::kSound) return codes_.after_fault;
  event.advance_to(CommandEvent::Stage::kSubmitted);
  event.advance_to(CommandEvent::Stage::kRunning);
  runtime_.spend(work());
  return 0;
} catch (const std::exception& error) {
  health_ = Health::kFaulted;
  return report_failure(error);
}

bool CommandQueue::drain() {
  const CommandEvents outstanding(unfinished_.begin(), unfinished_.end());
  ApiLock::get().wait_until([&] { return have_ended(outstanding); });
  acknowledge_fault();
  return health_ == Health::kSound;
}

void CommandQueue::acknowledge_fault() {
  if (health_ == Health::kFaulted) health_ = Health::kFaultSeen;
}

}  // namespace gcnsim::frontend
