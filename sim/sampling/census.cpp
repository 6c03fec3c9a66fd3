#include "sim/sampling/census.h"

#include <algorithm>
#include <deque>

#include "sim/hang/watchdog.h"
#include "sim/sampling/group_survey.h"
#include "sim/sampling/proof.h"
#include "sim/sampling/survey_rounds.h"

namespace gcnsim::sim {
namespace {

// With more kinds of work than this, few phases would resemble one that was timed.
constexpr std::size_t kMostKinds = 4096;
// A box's pattern is taken from the last of a few neighbouring groups, so that it reflects the lines they share.
constexpr std::uint32_t kGroupsForAPattern = 3;
// A proof takes about as long as surveying this many groups.
constexpr std::uint64_t kCostOfAProof = 12;
constexpr std::uint64_t kSmallestBox = 2 * kCostOfAProof;
// Failed proofs may waste at most one part in this many of the time that surveying every group would take.
constexpr std::uint64_t kGroupsForEachWasted = 16;
constexpr std::uint64_t kMostProofs = 2000;

struct TooManyKinds {};

class CensusTaker {
 public:
  CensusTaker(const Job& job, SliceNeeds& needs)
      : job_(job), needs_(needs), grid_(job.launch.groups()), survey_(job, needs, census_.profile) {}

  Census take() && {
    if (needs_.buffers.empty()) find_boxes();
    WorkProfile& profile = census_.profile;
    const auto add_boxed_groups = [&] {
      pass_boxes(profile.groups(),
                 [&](const ProvenBox& box, std::uint64_t run) { profile.add_groups(box.pattern, run); });
    };
    std::uint64_t asked = 0;
    const auto next = [&]() -> std::optional<std::uint64_t> {
      asked = pass_boxes(asked, [](const ProvenBox&, std::uint64_t) {});
      return asked < job_.setup.group_count() ? std::optional(asked++) : std::nullopt;
    };
    add_boxed_groups();
    survey_in_rounds(job_, needs_, survey_, next, [&](const WorkProfile::Pattern& pattern) {
      profile.add_groups(pattern, 1);
      if (profile.kinds().size() > kMostKinds) throw TooManyKinds{};
      add_boxed_groups();
    });
    census_.steering_stores = needs_.stores;
    census_.steering_buffers = survey_.dependences().steering_buffers();
    census_.written_buffers = survey_.dependences().written_buffers();
    census_.changes_buffers = survey_.dependences().has_stored();
    census_.signature = signature();
    return std::move(census_);
  }

 private:
  struct ProvenBox {
    Box box;
    WorkProfile::Pattern pattern;
  };

  static bool holds(const Box& box, const Dim3& id) {
    return std::ranges::all_of(std::array{0, 1, 2},
                               [&](int axis) { return box.first[axis] <= id[axis] && id[axis] <= box.last[axis]; });
  }

  std::uint64_t number_of(const Dim3& id) const { return (std::uint64_t{id[2]} * grid_[1] + id[1]) * grid_[0] + id[0]; }

  // How many consecutive groups, in dispatch order from this one, lie in the box.
  std::uint64_t run_from(const Dim3& id, const Box& box) const {
    Dim3 last = id;
    for (std::size_t axis = 0; axis < last.size(); ++axis) {
      last[axis] = box.last[axis];
      if (box.extent(axis) != grid_[axis]) break;
    }
    return number_of(last) - number_of(id) + 1;
  }

  // Visits the runs of groups in boxes from this one on, and returns the first group that is in none.
  template <typename Visit>
  std::uint64_t pass_boxes(std::uint64_t group, Visit visit) const {
    while (!boxes_.empty() && group < job_.setup.group_count()) {
      const Dim3 id = job_.setup.group_at(group);
      const auto box = std::ranges::find_if(boxes_, [&](const ProvenBox& one) { return holds(one.box, id); });
      if (box == boxes_.end()) break;
      const std::uint64_t run = run_from(id, box->box);
      visit(*box, run);
      group += run;
    }
    return group;
  }

  Likeness prove(const Box& box) {
    const Likeness likeness = prove_alike(survey_.sliced(), survey_.blocks(), box);
    survey_.sliced().job().machine.float_mode.use({});
    job_.report(0, job_.setup.group_count());
    return likeness;
  }

  WorkProfile::Pattern pattern_of(const Box& box) {
    const auto axis = static_cast<std::size_t>(box.extent(0) > 1 ? 0 : box.extent(1) > 1 ? 1 : 2);
    Dim3 id = box.first;
    id[axis] += static_cast<std::uint32_t>(box.extent(axis) / 2);
    WorkProfile::Pattern pattern;
    for (std::uint32_t done = 0; done < kGroupsForAPattern && holds(box, id); ++done, ++id[axis])
      pattern = survey_.survey(number_of(id));
    return pattern;
  }

  // Picks an axis along which the groups differ, or else the longest.
  std::size_t axis_to_split(const Box& box) {
    std::size_t longest = 0;
    for (std::size_t axis = 0; axis < grid_.size(); ++axis) {
      Box line{box.first, box.first};
      line.last[axis] = box.last[axis];
      if (line.groups() == box.groups() || (line.groups() > 1 && prove(line) != Likeness::kAlike)) return axis;
      if (box.extent(axis) > box.extent(longest)) longest = axis;
    }
    return longest;
  }

  // Cuts off a whole axis's two ends, since groups mostly differ at the grid's edges. Otherwise halves the box.
  void split(const Box& box, std::size_t axis, std::deque<Box>& parts) const {
    const bool is_whole = box.extent(axis) == grid_[axis] && box.extent(axis) > 2;
    const std::uint32_t first = box.first[axis];
    const std::uint32_t last = box.last[axis];
    Box part = box;
    for (const std::uint32_t end :
         is_whole ? std::vector{first, last - 1, last} : std::vector{first + (last - first) / 2, last}) {
      part.last[axis] = end;
      parts.push_back(part);
      part.first[axis] = end + 1;
    }
  }

  void find_boxes() {
    std::uint64_t failures = std::min(kMostProofs, 2 + job_.setup.group_count() / kGroupsForEachWasted / kCostOfAProof);
    for (std::deque<Box> pending{{{}, {grid_[0] - 1, grid_[1] - 1, grid_[2] - 1}}}; !pending.empty();
         pending.pop_front()) {
      const Box box = pending.front();
      if (box.groups() < kSmallestBox) continue;
      // Surveying the first group adds to the slice any stores that the proof's path depends on.
      survey_.survey(number_of(box.first));
      const Likeness likeness = prove(box);
      if (likeness == Likeness::kAlike) {
        boxes_.push_back({box, pattern_of(box)});
      } else if (likeness == Likeness::kBoundary && failures > 0) {
        --failures;
        split(box, axis_to_split(box), pending);
      }
    }
  }

  std::uint64_t signature() const {
    const Launch& launch = job_.launch;
    std::uint64_t signature = survey_.signature();
    sign(signature, census_.profile.signature());
    sign(signature, job_.machine.memory.physical(launch.code_base) + launch.entry_offset);
    for (const Dim3& size : {launch.global, launch.local}) {
      for (const std::uint32_t extent : size) sign(signature, extent);
    }
    for (const int resource : {launch.vgprs, launch.sgprs, launch.lds_bytes}) sign(signature, resource);
    return signature;
  }

  const Job& job_;
  SliceNeeds& needs_;
  Dim3 grid_;
  Census census_;
  GroupSurvey survey_;
  std::vector<ProvenBox> boxes_;
};

}  // namespace

CensusOrRefusal take_census(const Job& job) {
  using enum Sampling::Outcome;
  const std::uint64_t groups = job.setup.group_count();
  for (SliceNeeds needs;;) {
    try {
      const isa::AddressSpace::Trial trial(job.machine.memory);
      return CensusTaker(job, needs).take();
    } catch (const GroupSurvey::StartAgain&) {
      continue;
    } catch (const TooManyKinds&) {
      return Sampling::in_full(kNeverSteady, groups);
    } catch (const Blocks::UnforeseenCode&) {
      return Sampling::in_full(kPathsVary, groups);
    } catch (const Dependences::GroupsCommunicate& found) {
      return Sampling::in_full(kGroupsCommunicate, groups, found.code_offset);
    } catch (const SampleWaits& waits) {
      // A poll without glc cannot be seen in the code. Only the whole launch can tell whether it ends.
      return Sampling::in_full(kGroupsCommunicate, groups, waits.code_offset().value_or(0));
    }
  }
}

}  // namespace gcnsim::sim
