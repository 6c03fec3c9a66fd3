#pragma once

#include <span>
#include <vector>

#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

// The groups from `first` to `last` on every axis.
struct Box {
  Dim3 first;
  Dim3 last;

  std::uint64_t extent(std::size_t axis) const { return std::uint64_t{last[axis]} - first[axis] + 1; }
  std::uint64_t groups() const { return extent(0) * extent(1) * extent(2); }
};

enum class Likeness : std::uint8_t {
  kAlike,
  kBoundary,  // the work changes somewhere within the box, so smaller boxes may be alike
  kUnknown,   // paths or addresses depend on loaded values, or on non-affine functions of ids
};

// The few groups that a proof runs: the corners of a box, and the first group's neighbour along each axis.
//
// A value is affine if it changes in equal steps along each axis. An affine value has its minimum and maximum in
// corners of the box. So if an instruction's operands are affine in the box, and its result is affine in these few
// groups, then it has not wrapped round or changed sign anywhere between them.
class ProbeGroups {
 public:
  explicit ProbeGroups(const Box& box);

  // The box's first group comes first.
  std::span<const Dim3> groups() const { return groups_; }
  using Waves = std::span<isa::Wave* const>;  // the same wave of each of groups()

  // Call the first before an ALU instruction executes, and the second after.
  static Likeness check_operands(Waves waves, const isa::Instruction& instruction);
  Likeness check_results(Waves waves, const isa::Instruction& instruction) const;

  static bool varies(Waves waves, const isa::Operand& operand, isa::LaneMask lanes);
  bool is_affine(std::span<const std::int64_t> values) const;

 private:
  bool is_affine(Waves waves, const isa::Operand& operand) const;

  std::vector<Dim3> groups_;
  std::array<std::size_t, 3> neighbours_{};  // by axis; the first group itself if the box is flat there
};

inline constexpr std::size_t kMostProbeGroups = 11;

}  // namespace gcnsim::sim
