#pragma once

#include <functional>
#include <list>

namespace gcnsim::frontend {

// Something that must not outlive this process, such as a draft file or a child. A signal runs no destructors, so a
// program that catches one calls clear_all. Nothing here touches signals, as the OpenCL driver is a guest.
class SignalCleanup {
 public:
  using Step = std::function<void()>;

  // No clear_all can come between `make` and the noting of `clear`.
  explicit SignalCleanup(Step clear, const Step& make = {});
  // Only forgets it.
  ~SignalCleanup();
  SignalCleanup(const SignalCleanup&) = delete;
  SignalCleanup& operator=(const SignalCleanup&) = delete;

  // The newest first. The process must end next: threads that make or forget one wait for ever.
  static void clear_all();

 private:
  std::list<Step>::iterator noted_;
};

}  // namespace gcnsim::frontend
