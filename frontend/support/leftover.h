#pragma once

#include <functional>
#include <list>

namespace gcnsim::frontend {

// Something that must not outlive this process, such as a draft file or a child. A signal runs no destructors, so a
// program that catches one calls clear_all. Nothing here touches signals, as the OpenCL driver is a guest.
class Leftover {
 public:
  using Step = std::function<void()>;

  // No clear_all can come between `make` and the noting of `clear`.
  explicit Leftover(Step clear, const Step& make = {});
  // Only forgets it.
  ~Leftover();
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;

  // The newest first. The process must end next: threads that make or forget a leftover wait for ever.
  static void clear_all();

 private:
  std::list<Step>::iterator noted_;
};

}  // namespace gcnsim::frontend
