#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "sim/sampling/blocks.h"

namespace gcnsim::sim {

// Executes the slice of one group, block by block and without timing. Its waves take turns, which end in the same
// places however much of the kernel is executed. So an instruction count identifies a point in the group's run.
class GroupWalk {
 public:
  enum class State : std::uint8_t { kRunnable, kAtBarrier, kEnded };
  struct Wave {
    WaveContext* context = nullptr;
    std::uint64_t instructions = 0;
    State state = State::kRunnable;
    int priority = 0;
    bool may_end_phase = false;  // its latest turn went round a loop, or through a stretch of unrolled code
  };

  // The callbacks of a walk. This default only advances the waves.
  struct Visitor {
    static void execute(WaveContext& context, const isa::Instruction& instruction) {
      context.wave.next = &instruction;
      isa::step(context.wave);
    }
    static void leave(int /*wave*/, const BasicBlock& /*block*/) {}
  };

  static constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

  GroupWalk(Blocks& blocks, const WaveSetup& setup) : blocks_(blocks), setup_(setup) {}

  // Add the group's waves in order, each at its first instruction.
  void add(WaveContext& context) { waves_[size_++] = {&context}; }
  std::span<const Wave> waves() const { return std::span(waves_).first(size_); }
  WaveMask running() const {
    WaveMask mask = 0;
    for (std::size_t wave = 0; wave < size_; ++wave) mask |= (waves_[wave].state != State::kEnded ? 1U : 0U) << wave;
    return mask;
  }
  std::uint64_t instructions() const { return instructions_; }
  // The most of any one wave.
  std::uint64_t longest() const { return std::ranges::max(waves(), {}, &Wave::instructions).instructions; }

  // Gives each wave a turn. Returns false if it stopped early, at the end of the block nearest to `limit` instructions
  // of the group. Throws a Fault with its location.
  template <typename Visits>
  bool take_turns(Visits& visitor, std::uint64_t limit = kNoLimit) {
    open_barrier_if_full();
    for (std::size_t wave = 0; wave < size_; ++wave) {
      if (!take_turn(static_cast<int>(wave), visitor, limit)) return false;
    }
    return true;
  }

  // A turn ends at a loop's backward branch, so that similar work is cut into similar pieces. It also ends
  // within long code outside any loop, whose parts may differ as much as loops do: one spills, and the next reloads.
  template <typename Visits>
  bool take_turn(int index, Visits& visitor, std::uint64_t limit = kNoLimit) {
    constexpr std::uint64_t kShortestTurn = 64;
    constexpr int kUnrolledStretch = 384;
    Wave& wave = waves_[index];
    isa::Wave& state = wave.context->wave;
    const std::uint64_t start = instructions_;
    wave.may_end_phase = false;
    bool is_short_of_limit = true;
    int unrolled = 0;
    try {
      while (wave.state == State::kRunnable) {
        const BasicBlock& block = blocks_.starting_at(state.next);
        is_short_of_limit = instructions_ + block.instructions / 2 < limit;
        if (!is_short_of_limit) break;
        for (const isa::Instruction* instruction : block.executed) visitor.execute(*wave.context, *instruction);
        instructions_ += block.instructions;
        visitor.leave(index, block);
        if (block.priority) wave.priority = *block.priority;
        if (block.exit != BasicBlock::Exit::kBranch) {
          state.next = block.after;
          if (block.exit == BasicBlock::Exit::kBarrier) wave.state = State::kAtBarrier;
          if (block.exit == BasicBlock::Exit::kEnd) wave.state = State::kEnded;
        } else if (state.next < block.after) {
          wave.may_end_phase = true;
          if (instructions_ - start >= kShortestTurn) break;
        }
        if (!block.is_in_loop) unrolled += block.instructions;
        if (unrolled >= kUnrolledStretch) {
          wave.may_end_phase = true;
          break;
        }
      }
    } catch (const Fault& fault) {
      throw setup_.located(fault, *wave.context);
    }
    wave.instructions += instructions_ - start;
    return is_short_of_limit;
  }

 private:
  void open_barrier_if_full() {
    const std::span<Wave> all = std::span(waves_).first(size_);
    if (std::ranges::count(all, State::kRunnable, &Wave::state) != 0) return;
    for (Wave& wave : all) {
      if (wave.state != State::kAtBarrier) continue;
      wave.state = State::kRunnable;
      ++wave.context->wave.next;
      ++wave.instructions;
      ++instructions_;
    }
  }

  Blocks& blocks_;
  const WaveSetup& setup_;
  std::array<Wave, kMostGroupWaves> waves_{};
  std::size_t size_ = 0;
  std::uint64_t instructions_ = 0;
};

// The storage of a group that is walked alone.
class LoneGroup {
 public:
  // Those with different numbers have different scratch.
  explicit LoneGroup(int number = 0) : number_(number) {}

  // Starts the group's waves, and returns them.
  std::span<WaveContext> start(const WaveSetup& setup, const Dim3& id) {
    waves_.resize(setup.footprint().waves);
    setup.start_group(lds_);
    const std::span<WaveContext> waves = std::span(waves_).first(setup.waves_in(id));
    for (int index = 0; index < std::ssize(waves); ++index) {
      waves[index].scratch_slot = number_ * setup.footprint().waves + index;
      setup.start_cleared_wave(waves[index], id, index, lds_);
    }
    return waves;
  }

 private:
  int number_;
  std::vector<std::byte> lds_;
  std::vector<WaveContext> waves_;
};

}  // namespace gcnsim::sim
