#include "sim/threads/crew.h"

#include <algorithm>
#include <chrono>

#include "sim/threads/host_threads.h"

namespace gcnsim::sim {

Crew::Member::Member(const Job& whole, isa::AccessMarks::Common& common)
    : marks(common),
      machine{.memory = whole.machine.memory,
              .program = whole.machine.program,
              .code_base = whole.machine.code_base,
              .record_accesses = whole.machine.record_accesses,
              .lds_bytes = whole.machine.lds_bytes,
              .lds_loss_faults = whole.machine.lds_loss_faults,
              .marks = &marks},
      setup(whole.setup.like(whole.device, whole.launch, machine)),
      job{whole.device, whole.launch, whole.options, setup, machine} {}

Crew::Crew(const Job& job, int threads, int members, std::set<const isa::Buffer*> watched)
    : threads_(threads), memory_(job.machine.memory), common_{std::move(watched)} {
  for (int member = 0; member < members; ++member) members_.emplace_back(job, common_);
  memory_.set_has_several_threads(true);
}

Crew::~Crew() { memory_.set_has_several_threads(false); }

void Crew::run(Manner manner, const std::function<void(int member)>& work) try {
  const auto as_member = [&](int member) {
    const isa::HostFloatMode threads_own;
    work(member);
    members_[member].machine.float_mode.use({});
  };
  is_side_by_side_ = manner == Manner::kSideBySide;
  if (is_side_by_side_) return meter(1, [&] { share_out(threads_, size(), as_member); });
  for (int member = 0; member < size(); ++member) as_member(member);
} catch (const Fault&) {
  throw isa::NeedsOneThread{};
}

void Crew::run_alone(const std::function<void()>& work) const { meter(is_side_by_side_ ? -1 : 0, work); }

void Crew::meter(int sign, const std::function<void()>& work) const {
  double* seconds = job_of(0).options.shared_seconds;
  if (seconds == nullptr) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  *seconds += sign * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Crew::require_no_clash() {
  isa::AccessMarks& earlier = members_.front().marks;
  std::set<const isa::Buffer*> changed = changed_buffers();
  for (int member = 1; member < size(); ++member) {
    const isa::AccessMarks& marks = members_[member].marks;
    if (marks.clashes_with(earlier)) throw isa::NeedsOneThread{};
    if (member + 1 < size()) earlier.absorb(marks);
  }
  for (Member& member : members_) member.marks.clear();
  common_.watched.merge(changed);
}

bool Crew::has_many_marks() const {
  constexpr std::size_t kMostPages = 16 << 10;  // about 2 MB of marks
  return std::ranges::any_of(members_, [](const Member& member) { return member.marks.marked_pages() > kMostPages; });
}

std::set<const isa::Buffer*> Crew::changed_buffers() const {
  std::set<const isa::Buffer*> changed;
  for (const Member& member : members_) changed.merge(member.marks.changed_buffers());
  return changed;
}

}  // namespace gcnsim::sim
