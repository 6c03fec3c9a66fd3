#pragma once

#include "sim/launch/job.h"
#include "sim/launch/statistics.h"
#include "sim/policies/chosen.h"
#include "sim/policies/events.h"

namespace gcnsim::sim {

// Those that see a timed run's events: the device's `observer`, and the caller's own.
class EventObservers {
 public:
  EventObservers(const Device& device, EventObserver* callers) : chosen_(device.observer, device), callers_(callers) {}

  static bool are_wanted(const Job& job) {
    return job.options.events != nullptr || find_policy(EventObserver::kDecision, job.device.observer).make != nullptr;
  }
  bool any() const { return chosen_ || callers_ != nullptr; }

  template <typename Event>
  void tell(void (EventObserver::*method)(const Event&), const Event& event, Counters& counters) const {
    if (chosen_) chosen_.ask(&counters.declared, method, event);
    if (callers_ != nullptr) (callers_->*method)(event);
  }

 private:
  Chosen<EventObserver> chosen_;
  EventObserver* callers_;
};

}  // namespace gcnsim::sim
