#pragma once

#include <deque>
#include <vector>

namespace gcnsim::sim {

// Reuses objects, latest first, so that a launch needs only as many as are ever resident together.
template <typename T>
class Pool {
 public:
  // `on_new(object, index)` sees each object once, when it is made.
  template <typename OnNew>
  T& take(OnNew on_new) {
    if (free_.empty()) {
      T& made = all_.emplace_back();
      on_new(made, all_.size() - 1);
      return made;
    }
    T& reused = *free_.back();
    free_.pop_back();
    return reused;
  }

  T& take() {
    return take([](T&, std::size_t) {});
  }

  void give_back(T& object) { free_.push_back(&object); }

 private:
  std::deque<T> all_;
  std::vector<T*> free_;
};

}  // namespace gcnsim::sim
