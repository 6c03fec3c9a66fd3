#pragma once

#include <functional>
#include <vector>

#include "sim/dispatch/dispatcher.h"
#include "sim/modes/job.h"
#include "sim/sampling/speeds.h"

namespace gcnsim::sim {

// Where a launch has got to: which strands are on which SIMDs, and how far each has come. It moves either at measured
// speeds, or by following a timed run. Groups are placed by the dispatcher's own rule and in its order.
class Flow {
 public:
  struct Strand {
    const Stretch* stretch;
    const Stretch* last;
    double before = 0;  // instructions, in the stretches before
    double done = 0;    // and in this one
    double speed = 0;   // instructions in a cycle
    float pivot;        // how much it decides when the launch ends; 1 for a short one
    float guessed = 0;
    float luck = 1;             // a factor on its speed, while there are groups to place
    bool is_straggler = false;  // far longer than most, and long enough to be left alone at the end
    bool is_crowded = false;    // as if it shared a SIMD with another of its group
    std::uint64_t group;
    DeviceAllocator::Place place;
    WaveMask members;
    WaveMask waves;  // those that still have their place
    std::uint8_t wave_count = 0;
    std::uint8_t rank = 0;

    double position() const { return before + done; }
  };

  // Before the first group is placed.
  Flow(const Job& job, const WorkProfile& profile);

  Ledger empty_ledger() const { return {profile_->kinds().size(), ranks_}; }
  const WorkProfile& profile() const { return *profile_; }
  bool done() const { return resident_waves_ == 0 && next_group_ == profile_->groups(); }
  // In waves.
  double capacity() const { return static_cast<double>(ranks_) * job_->device.cu_simds * job_->device.cus; }
  // How many times the launch fills the device.
  double rounds() const { return static_cast<double>(profile_->waves()) / capacity(); }
  // The share of the device's waves that are resident.
  double fullness() const { return resident_waves_ / capacity(); }
  // No schedule takes fewer.
  double least_cycles() const;

  // About how much of that a wave with so many instructions takes alone, up to 1.
  double share_of(double instructions) const;
  // How much two waves on one SIMD hinder each other depends on the very cycles in which they began.
  bool stragglers_share_a_simd() const;
  std::uint64_t placed_groups() const { return next_group_; }

  // Oldest first.
  std::vector<Strand> strands() const;
  // The instructions in which every resident strand could show what it is like.
  double grain(double affordable) const;
  // With the groups of these, which are strands().
  Dispatcher::Midway midway(std::span<const Strand> strands) const;

  // Moves on for `cycles`, or to the end. While no strand ends a stretch, it goes on for up to `uneventful_cycles`.
  void run(const Speeds& speeds, double cycles, Ledger& ledger, double uneventful_cycles = 0);

  // From now on, strands go a little faster or slower, which changes where later groups land.
  struct Chance {
    std::uint32_t seed = 0;  // 0 changes nothing
    bool crowds_long_groups = false;
  };
  void leave_to_chance(Chance chance);

  // The next groups, as far as they are the same as every resident one.
  struct LikeGroups {
    std::uint64_t groups = 0;
    double instructions = 0;  // of each
    double round = 0;         // how many are resident
  };
  LikeGroups like_groups() const;
  void skip_groups(std::uint64_t like) { next_group_ += like; }

  // Following a timed run, whose times count from the latest restart_clock().
  using Position = std::function<double(const Strand&)>;
  void restart_clock();
  void follow(int cu, double time, const Position& position, Ledger& ledger);
  // Only for one group, and without its time.
  void catch_up(int cu, std::uint64_t group, const Position& position, Ledger& ledger);
  void follow_all(double time, const Position& position, Ledger& ledger);
  // Returns its position in the order of dispatch.
  std::uint64_t place_group() { return add_group(take_place()); }
  // Returns false if that ended a strand which did not have the census's length.
  bool free_wave(int cu, std::uint64_t group, int wave);

 private:
  struct Slot {
    std::uint64_t group;
    int wave;
    std::uint32_t number;
  };
  struct Cu {
    std::vector<Slot> slots;      // in scratch, if the launch has any. Which waves are neighbours there matters to L2.
    std::vector<Strand> strands;  // oldest first
    double time = 0;
  };

  const WorkProfile::Run& next_run() const { return profile_->runs()[run_]; }
  DeviceAllocator::Place take_place();
  std::uint64_t add_group(const DeviceAllocator::Place& place);
  // Returns whether the strand is gone.
  bool free_waves(Cu& cu, std::size_t index, WaveMask waves);
  double pivot_of(std::span<const Stretch> strand) const;
  void draw_luck(Strand& strand) const;
  static void rank(Cu& cu);
  static void book(const Strand& strand, double instructions, double cycles, Ledger& ledger);
  static void follow(Strand& strand, double position, double cycles, Ledger& ledger);
  void advance(int cu, double time, Ledger& ledger);
  void plan(int cu, const Speeds& speeds);

  const Job* job_;
  const WorkProfile* profile_;
  std::size_t ranks_;
  DeviceAllocator allocator_;
  std::vector<Cu> cus_;
  std::vector<double> events_;  // by CU: when a strand there next ends a stretch
  std::uint64_t next_group_ = 0;
  std::size_t run_ = 0;
  int resident_waves_ = 0;
  Chance chance_;
  double now_ = 0;
  double dispatcher_free_at_ = 0;
};

}  // namespace gcnsim::sim
