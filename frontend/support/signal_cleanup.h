#pragma once

#include <functional>
#include <list>

namespace gcnsim::frontend {

// Registers a clean-up to run on a signal, such as killing a child or deleting a temporary file. A signal runs no
// destructors, so the program that catches it calls clear_all. This sets no handlers, which a driver must not do.
class SignalCleanup {
 public:
  using Step = std::function<void()>;

  // Runs `make` and registers `clear` in one step, so that clear_all cannot come between them.
  explicit SignalCleanup(Step clear, const Step& make = {});
  // Unregisters the clean-up without running it.
  ~SignalCleanup();
  SignalCleanup(const SignalCleanup&) = delete;
  SignalCleanup& operator=(const SignalCleanup&) = delete;

  // Runs every clean-up, newest first. The process must then end: threads that add or remove one block for ever.
  static void clear_all();

 private:
  std::list<Step>::iterator noted_;
};

}  // namespace gcnsim::frontend
