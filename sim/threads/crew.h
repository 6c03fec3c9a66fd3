#pragma once

#include <deque>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "isa/memory/access_marks.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// Host threads that run different groups of one launch at the same time, on the guess that no group depends on
// another. They mark the memory that they use. Where the guess fails, isa::NeedsOneThread is thrown, and the caller
// undoes their work and does it again on one thread. So a result never depends on how many there are.
class Crew {
 public:
  // `watched` are the buffers that the launch is expected to change.
  // With more members than threads, a thread that is done with its own members' work takes on another's.
  Crew(const Job& job, int threads, int members, std::set<const isa::Buffer*> watched);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  int threads() const { return threads_; }
  int size() const { return static_cast<int>(members_.size()); }
  // The launch as one member sees it, with a machine of its own.
  const Job& job_of(int member) const { return members_[member].job; }

  // Calls `work` for each member's number: side by side, or where there is too little work to share, in turn. A Fault
  // needs one thread too, since only that tells which comes first.
  enum class Manner : std::uint8_t { kSideBySide, kInTurn };
  void run(Manner manner, const std::function<void(int member)>& work);

  // For a part of the work within run() that no number of threads would shorten.
  void run_alone(const std::function<void()>& work) const;

  // Throws unless the order of the threads' accesses since the last call was of no consequence.
  void require_no_clash();
  // Whether the marks since then take so much memory that it is time to call it again.
  bool has_many_marks() const;
  std::set<const isa::Buffer*> changed_buffers() const;

 private:
  struct alignas(64) Member {
    Member(const Job& whole, isa::AccessMarks::Common& common);

    isa::AccessMarks marks;
    isa::Machine machine;
    WaveSetup setup;
    Job job;
  };

  // Adds the time that `work` takes, times `sign`, to RunOptions::shared_seconds.
  void meter(int sign, const std::function<void()>& work) const;

  const isa::HostFloatMode callers_mode_;
  int threads_;
  isa::AddressSpace& memory_;
  isa::AccessMarks::Common common_;
  std::deque<Member> members_;
  bool is_side_by_side_ = false;
};

}  // namespace gcnsim::sim
