#pragma once

#include <span>
#include <vector>

#include "sim/dispatch/wave_setup.h"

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
  kBoundary,  // it changes somewhere within the box, so smaller boxes may do
  kUnknown,   // loaded values or arbitrary functions of ids steer
};

// The same wave in each corner of a box, and in the first group's neighbours.
//
// A value is affine if it changes in equal steps along each axis. Where a value is affine in the whole box, its least
// and greatest are in corners. So if an instruction's operands are affine, and its result is in these few waves, then
// it has not wrapped round or changed sides anywhere between them.
class Twins {
 public:
  explicit Twins(const Box& box);

  // The box's first group comes first.
  std::span<const Dim3> groups() const { return groups_; }
  using Waves = std::span<isa::Wave* const>;  // in the same order

  // Before an ALU instruction executes, and after.
  static Likeness check_operands(Waves waves, const isa::Instruction& instruction);
  Likeness check_results(Waves waves, const isa::Instruction& instruction) const;

  static bool varies(Waves waves, const isa::Operand& operand, isa::LaneMask lanes);
  bool is_affine(std::span<const std::int64_t> values) const;

 private:
  bool is_affine(Waves waves, const isa::Operand& operand) const;

  std::vector<Dim3> groups_;
  std::array<std::size_t, 3> neighbours_{};  // by axis; the first group itself if the box is flat there
};

inline constexpr std::size_t kMostTwins = 11;

}  // namespace gcnsim::sim
