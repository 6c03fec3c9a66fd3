#pragma once

#include <exception>
#include <vector>

#include "frontend/runtime/runtime.h"

namespace gcnsim::frontend {

// One of a program's launches, from its capture and check to its report. What it prints goes to standard output.
class ProgramLaunch {
 public:
  // Throws Fault if the check finds an error.
  ProgramLaunch(Runtime& runtime, LaunchRecord record, Runtime::Warn warn, const Share& share);

  // With the device to itself. Returns its time in seconds. Throws Fault.
  double run();

  // Or among others. Returns its number there.
  std::size_t join(sim::Overlap& overlap, sim::Cycle start);
  void note_company() { entry_.report.figures.has_overlapped = true; }
  void finish(const sim::Overlap::Ended& ended, bool do_others_run);
  // Both report the launch, and return what to tell the program.
  std::exception_ptr fail(const std::exception_ptr& failure);
  std::exception_ptr abandon_for(const ProgramLaunch& culprit);

 private:
  // Bytes of a buffer that the launch can reach.
  struct Reach {
    DeviceBuffer* buffer;
    std::uint64_t offset;
    std::uint64_t size;
  };

  void check(bool may_have_company);
  std::vector<Reach> reach() const;
  KernelLaunch::Outcome sample();
  void finish(const KernelLaunch::Outcome& outcome);

  Runtime& runtime_;
  LaunchRecord record_;
  Runtime::Warn warn_;
  sim::RunOptions options_;
  KernelLaunch launch_;
  Session::Entry entry_;
};

}  // namespace gcnsim::frontend
