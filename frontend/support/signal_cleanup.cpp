#include "frontend/support/signal_cleanup.h"

#include <mutex>

namespace gcnsim::frontend {

namespace {

struct CleanupList {
  std::mutex mutex;
  std::list<SignalCleanup::Step> steps;
};

// One list for the whole process, as signals are. It is never destroyed, since threads may use it during exit.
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
