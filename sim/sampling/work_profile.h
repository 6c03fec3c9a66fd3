#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/dispatch/wave_setup.h"
#include "sim/sampling/load.h"

namespace gcnsim::sim {

// A strand is waves that can only move together: a whole group if the kernel has a barrier, or else one wave.
// A stretch is a part of one whose work is alike throughout, and a kind is all the stretches that are like each other.
struct Stretch {
  std::uint32_t instructions;
  std::uint32_t grain;  // how many of them must be seen to know the rest
  float weight;         // their load against their kind's, which is near 1
  std::uint16_t kind;
  WaveMask waves;  // that have not ended
};

// What every group of a launch does.
class WorkProfile {
 public:
  // The strands of a group, or of several that are alike.
  struct Pattern {
    std::uint32_t first_strand = 0;
    std::uint32_t strands = 0;
    std::uint64_t instructions = 0;
    float addresses = 0;  // as a load
  };
  // Groups with one pattern, in order of dispatch.
  struct Run {
    std::uint64_t end;
    Pattern pattern;
  };

  // The kind of work whose instructions each have this load.
  std::uint16_t kind_of(const Load& load);
  std::span<const Load> kinds() const { return kinds_; }

  // The result is the latest pattern, if that is like these strands.
  Pattern add_pattern(std::span<const std::vector<Stretch>> strands);
  // For the next groups in order of dispatch.
  void add_groups(const Pattern& pattern, std::uint64_t groups);

  std::uint64_t groups() const { return runs_.empty() ? 0 : runs_.back().end; }
  std::span<const Run> runs() const { return runs_; }
  std::span<const Stretch> strand(std::uint32_t number) const {
    return std::span(stretches_).subspan(strand_starts_[number], strand_starts_[number + 1] - strand_starts_[number]);
  }

  double instructions() const { return instructions_; }
  // Those, and the cache lines of their accesses: about what timing them costs the host.
  double effort(const Device& device) const { return instructions_ + addresses_ / device.cu_simds; }
  std::uint64_t waves() const { return waves_; }
  // The most instructions that one wave has, or each wave of a strand on average.
  double longest_wave() const { return longest_wave_; }
  // The standard deviation of the groups' instructions, over their mean.
  double unevenness() const;
  // Equal for profiles of equal groups.
  std::uint64_t signature() const;

 private:
  bool is_latest_pattern(std::span<const std::vector<Stretch>> strands) const;

  std::vector<Load> kinds_;
  std::vector<std::uint16_t> recent_kinds_;  // all of them, the latest used first
  std::vector<Stretch> stretches_;
  std::vector<std::size_t> strand_starts_{0};
  std::vector<Run> runs_;
  Pattern latest_;
  double instructions_ = 0;
  double addresses_ = 0;  // as a load
  std::uint64_t waves_ = 0;
  double longest_wave_ = 0;
};

// The instructions that each wave of a strand has on average.
double wave_length(std::span<const Stretch> strand);

// Stirs a value into a signature.
void sign(std::uint64_t& signature, std::uint64_t value);

}  // namespace gcnsim::sim
