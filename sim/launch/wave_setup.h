#pragma once

#include <span>
#include <string>
#include <vector>

#include "isa/error.h"
#include "isa/execution/wave.h"
#include "sim/launch/launch.h"

namespace gcnsim::sim {

// A wave with its storage. When the wave ends, the next one reuses it.
struct WaveContext {
  isa::Wave wave;
  std::vector<isa::VectorRegister> registers;
  std::uint32_t scratch_slot = 0;  // unique among a launch's contexts
  Dim3 group{};
  int index_in_group = 0;
};

// Scratch for one wave of a launch, in the hardware's granules.
std::uint64_t scratch_bytes_per_wave(const Launch& launch);

// Whether it has little enough scratch to clear for each wave.
bool is_quick_to_clear(const Launch& launch);

// Gives waves the registers that the AMDHSA ABI promises a kernel at its entry.
class WaveSetup {
 public:
  WaveSetup(const Device& device, const Launch& launch, isa::Machine& machine, isa::Address scratch);

  // The same launch with only these groups, in this order.
  WaveSetup only(std::vector<std::uint64_t> groups) const;

  // The same groups of another launch, on another machine.
  WaveSetup like(const Device& device, const Launch& launch, isa::Machine& machine) const;

  const Footprint& footprint() const { return footprint_; }
  isa::VectorAllocation vector_allocation() const { return vector_allocation_; }
  isa::Address scratch() const { return scratch_; }
  std::uint64_t group_count() const { return group_count_; }
  bool has_all_groups() const { return group_count_ == launch_.group_count(); }
  // Groups are numbered with x fastest, and unless some were chosen, run in that order.
  Dim3 group_at(std::uint64_t position) const;
  // A group's size in work-items and in waves. Both are smaller for a partial group.
  Dim3 extent_of(const Dim3& group) const;
  int waves_in(const Dim3& group) const;
  int lanes_in(const WaveContext& context) const;

  // Sizes and clears a group's LDS.
  void start_group(std::vector<std::byte>& lds) const;
  void start_wave(WaveContext& context, const Dim3& group, int index, std::span<std::byte> lds) const;
  // The same, with nothing left of the wave before it in its VGPRs, nor in its scratch if that is_quick_to_clear().
  void start_cleared_wave(WaveContext& context, const Dim3& group, int index, std::span<std::byte> lds) const;

  // How many registers, counting from s0 and from v0, start_wave() initialises.
  struct InitialRegisters {
    std::size_t sgprs;
    std::size_t vgprs;
  };
  InitialRegisters initial_registers() const;

  void set_clocks(Cycle now) const;
  // Call at the start of each run.
  void reset_global_sync() const;

  // "a.cl:7", or nothing.
  std::string source_line(const isa::Instruction& instruction) const;
  // "a.cl:7 (code offset 0x1c): s_endpgm"
  std::string describe(const isa::Instruction& instruction) const;
  // "group (3, 0, 0), wave 1, lane 5, at a.cl:7 (code offset 0x1c): s_endpgm"
  std::string describe(const WaveContext& context, const isa::Instruction& instruction,
                       std::optional<int> lane = {}) const;
  // "a.cl:7: in kernel 'add': ", which begins a diagnosis. Without an instruction it has no line.
  std::string heading(const isa::Instruction* instruction) const;
  // Adds the source line, group, wave and instruction to a fault that the wave has just thrown.
  Fault located(const Fault& fault, const WaveContext& context) const;

 private:
  using LocalIds = std::array<isa::VectorRegister, 3>;

  LocalIds local_ids(const Dim3& extent, int wave) const;
  bool has(isa::Feature feature) const { return launch_.program->target().has(feature); }
  void set_user_sgprs();
  void limit_sgprs(int granted);

  const Launch& launch_;
  isa::Machine& machine_;
  Footprint footprint_;
  isa::VectorAllocation vector_allocation_;
  Dim3 groups_;
  std::uint64_t group_count_;
  std::vector<std::uint64_t> chosen_groups_;
  isa::Address scratch_;
  std::uint32_t scratch_stride_;  // bytes from one wave's scratch to the next's
  std::int64_t shader_mhz_;
  std::int64_t real_time_mhz_;
  isa::Wave prototype_;             // the initial state that all waves have in common
  std::vector<LocalIds> full_ids_;  // for each wave of a whole group
};

}  // namespace gcnsim::sim
