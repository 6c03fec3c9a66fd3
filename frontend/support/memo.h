#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <limits>
#include <map>
#include <mutex>

#include "isa/error.h"

namespace gcnsim::frontend {

// Makes the value for each key once. Threads may share one: a second that asks for a key waits for the first.
template <typename Key, typename Value>
class Memo {
 public:
  // Past `capacity` values, the oldest is forgotten.
  explicit Memo(std::size_t capacity = std::numeric_limits<std::size_t>::max()) : capacity_(capacity) {}

  // Caches and rethrows an InputError from `make`. Any other error is the host's fault, so the next call tries again.
  template <typename Make>
  Value get(const Key& key, const Make& make) {
    std::promise<Value> promise;
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = entries_.try_emplace(key, promise.get_future());
    const std::shared_future<Value> value = entry->second;
    if (is_new) oldest_first_.push_back(key);
    for (; oldest_first_.size() > capacity_; oldest_first_.pop_front()) entries_.erase(oldest_first_.front());
    lock.unlock();
    try {
      if (is_new) promise.set_value(make());
    } catch (const InputError&) {
      promise.set_exception(std::current_exception());
    } catch (...) {
      promise.set_exception(std::current_exception());
      const std::scoped_lock relock(mutex_);
      entries_.erase(key);
    }
    return value.get();
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::map<Key, std::shared_future<Value>> entries_;
  std::deque<Key> oldest_first_;
};

}  // namespace gcnsim::frontend
