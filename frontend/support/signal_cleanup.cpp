#include "frontend/support/signal_cleanup.h"

#include <mutex>

namespace gcnsim::frontend {

namespace {

struct CleanupList {
  std::mutex mutex;
  std::list<SignalCleanup::Step> steps;
};

// Signals are the whole process's, so this is too. Threads may use it while the process exits.
CleanupList& cleanup_list() {
  static auto* const list = new CleanupList;
  return *list;
}

}  // namespace

SignalCleanup::SignalCleanup(Step clear, const Step& make) {
  CleanupList& list = cleanup_list();
  const std::scoped_lock lock(list.mutex);
  if (make) make();
  noted_ = list.steps.insert(list.steps.begin(), std::move(clear));
}

SignalCleanup::~SignalCleanup() {
  const std::scoped_lock lock(cleanup_list().mutex);
  cleanup_list().steps.erase(noted_);
}

void SignalCleanup::clear_all() {
  cleanup_list().mutex.lock();
  for (const Step& clear : cleanup_list().steps) clear();
}

}  // namespace gcnsim::frontend
