#include "frontend/support/leftover.h"

#include <mutex>

namespace gcnsim::frontend {

namespace {

struct LeftoverList {
  std::mutex mutex;
  std::list<Leftover::Step> steps;
};

// Signals are the whole process's, so this is too. Threads may use it while the process exits.
LeftoverList& leftover_list() {
  static auto* const list = new LeftoverList;
  return *list;
}

}  // namespace

Leftover::Leftover(Step clear, const Step& make) {
  LeftoverList& list = leftover_list();
  const std::scoped_lock lock(list.mutex);
  if (make) make();
  noted_ = list.steps.insert(list.steps.begin(), std::move(clear));
}

Leftover::~Leftover() {
  const std::scoped_lock lock(leftover_list().mutex);
  leftover_list().steps.erase(noted_);
}

void Leftover::clear_all() {
  leftover_list().mutex.lock();
  for (const Step& clear : leftover_list().steps) clear();
}

}  // namespace gcnsim::frontend
