#include "sim/sampling/proof.h"

#include <bit>

#include "sim/sampling/group_walk.h"

namespace gcnsim::sim {
namespace {

struct Unlike {
  Likeness likeness;
};

void require(Likeness likeness) {
  if (likeness != Likeness::kAlike) throw Unlike{likeness};
}

void require(bool holds, Likeness otherwise) {
  if (!holds) throw Unlike{otherwise};
}

isa::PhysicalAddress address_of(const isa::MemoryAccess& access, int lane) {
  return access.consecutive ? access.address[0] + lane * access.bytes : access.address[lane];
}

// Follows the first group's walk, and repeats each instruction in the other probe groups.
class Lockstep : public GroupWalk::Visitor {
 public:
  Lockstep(const SlicedJob& sliced, const Box& box)
      : sliced_(sliced), job_(sliced.job()), probes_(box), storage_(probes_.groups().size()) {
    for (std::size_t probe = 0; probe < storage_.size(); ++probe) {
      groups_.push_back(storage_[probe].start(job_.setup, probes_.groups()[probe]));
      require(job_.setup.extent_of(probes_.groups()[probe]) == job_.setup.extent_of(box.first), Likeness::kBoundary);
    }
    scratch_.resize(groups_.size(),
                    std::vector<std::byte>(groups_.front().size() * scratch_bytes_per_wave(job_.launch)));
  }

  std::span<WaveContext> first_group() { return groups_.front(); }

  void execute(WaveContext& context, const isa::Instruction& instruction) {
    wave_ = context.index_in_group;
    for (std::size_t probe = 0; probe < groups_.size(); ++probe) states_[probe] = &groups_[probe][wave_].wave;
    if (instruction.cost == isa::Cost::kRefused) step(0, instruction);
    if (isa::is_memory(instruction.cost)) return access(instruction);

    require(ProbeGroups::check_operands(waves(), instruction));
    step_all(instruction);
    require(probes_.check_results(waves(), instruction));
    if (sliced_.slice().scc_steers_after(sliced_.index_of(instruction))) {
      for (const isa::Wave* wave : waves()) require(wave->scc == context.wave.scc, Likeness::kBoundary);
    }
  }

 private:
  ProbeGroups::Waves waves() const { return std::span(states_).first(groups_.size()); }

  template <typename Work>
  void in_probe(std::size_t probe, const isa::Instruction& instruction, Work work) {
    WaveContext& context = groups_[probe][wave_];
    context.wave.next = &instruction + 1;
    try {
      work(context.wave);
    } catch (const Fault&) {
      if (probe == 0) throw;
      // A fault here would name the first group. The census will reach this group too, and report it properly.
      throw Unlike{Likeness::kBoundary};
    }
  }

  void step(std::size_t probe, const isa::Instruction& instruction) {
    in_probe(probe, instruction, [&](isa::Wave& wave) {
      wave.next = &instruction;
      isa::step(wave);
    });
  }

  void step_all(const isa::Instruction& instruction) {
    for (std::size_t probe = 0; probe < groups_.size(); ++probe) step(probe, instruction);
  }

  void access(const isa::Instruction& instruction) {
    const auto varies = [&](int position) {
      const bool is_between_lanes = instruction.cost == isa::Cost::kLdsCrossbar;
      return ProbeGroups::varies(waves(), instruction.src[position],
                                 is_between_lanes ? isa::kAllLanes : states_[0]->exec());
    };
    const bool is_lds = isa::is_data_share(instruction.cost);
    const bool moves = varies(isa::kAddress) || (!is_lds && (varies(isa::kBase) || varies(isa::kScalarOffset)));
    if (!sliced_.slice().steers(sliced_.index_of(instruction))) {
      if (moves) compare_addresses(instruction);
      return;
    }
    require(!moves, Likeness::kUnknown);
    if (isa::is_vector_memory(instruction.cost)) {
      in_probe(0, instruction, [&](isa::Wave& wave) { isa::locate_access(wave, instruction); });
      if (job_.machine.access.scratch) return access_scratch(instruction);
    }
    require(!varies(isa::kData) && !varies(isa::kSecondData), Likeness::kUnknown);
    step_all(instruction);
  }

  // All probes use one scratch slot, so that the address is the same for all. Each one's data is swapped in and out.
  void access_scratch(const isa::Instruction& instruction) {
    const isa::MemoryAccess& record = job_.machine.access;
    require(record.bytes == sizeof(std::uint32_t) && record.lds_lanes == 0, Likeness::kUnknown);
    isa::PhysicalAddress first = ~isa::PhysicalAddress{0};
    isa::PhysicalAddress last = 0;
    for (isa::LaneMask lanes = record.memory_lanes; lanes != 0; lanes &= lanes - 1) {
      first = std::min(first, address_of(record, std::countr_zero(lanes)));
      last = std::max(last, address_of(record, std::countr_zero(lanes)));
    }
    isa::AddressSpace& memory = job_.machine.memory;
    const std::uint64_t offset = first - memory.physical(job_.setup.scratch());
    const std::span<std::byte> shared = memory.bytes(
        job_.setup.scratch() + offset, last - first + (record.pieces - 1) * record.piece_stride + record.bytes);
    for (std::size_t probe = 0; probe < groups_.size(); ++probe) {
      const std::span<std::byte> own = std::span(scratch_[probe]).subspan(offset, shared.size());
      std::ranges::copy(own, shared.begin());
      step(probe, instruction);
      std::ranges::copy(shared, own.begin());
    }
  }

  void compare_addresses(const isa::Instruction& instruction) {
    step(0, instruction);
    const isa::MemoryAccess first = job_.machine.access;
    const isa::MemoryAccess& other = job_.machine.access;
    require(first.lds_lanes == 0 && !first.scratch, Likeness::kUnknown);
    require(first.dropped_lanes == 0, Likeness::kBoundary);
    std::array<std::int64_t, kMostProbeGroups> shifts{};
    for (std::size_t probe = 1; probe < groups_.size(); ++probe) {
      step(probe, instruction);
      require(other.memory_lanes == first.memory_lanes && other.dropped_lanes == 0, Likeness::kBoundary);
      if (first.memory_lanes == 0) continue;
      const int lead = std::countr_zero(first.memory_lanes);
      shifts[probe] = static_cast<std::int64_t>(address_of(other, lead) - address_of(first, lead));
      for (isa::LaneMask lanes = first.memory_lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        require(address_of(other, lane) == address_of(first, lane) + shifts[probe], Likeness::kBoundary);
      }
      const isa::AddressSpace& memory = job_.machine.memory;
      require(memory.buffer_at(address_of(other, lead)) == memory.buffer_at(address_of(first, lead)),
              Likeness::kBoundary);
    }
    require(probes_.is_affine(shifts), Likeness::kBoundary);
  }

  const SlicedJob& sliced_;
  const Job& job_;
  ProbeGroups probes_;
  std::vector<LoneGroup> storage_;
  std::vector<std::span<WaveContext>> groups_;
  std::vector<std::vector<std::byte>> scratch_;
  int wave_ = 0;
  std::array<isa::Wave*, kMostProbeGroups> states_{};  // wave `wave_` of each probe
};

}  // namespace

Likeness prove_alike(const SlicedJob& sliced, Blocks& blocks, const Box& box) try {
  if (sliced.slice().is_whole()) return Likeness::kUnknown;
  Lockstep lockstep(sliced, box);
  GroupWalk walk(blocks, sliced.job().setup);
  for (WaveContext& wave : lockstep.first_group()) walk.add(wave);
  while (walk.running() != 0) walk.take_turns(lockstep);
  return Likeness::kAlike;
} catch (const Unlike& unlike) {
  return unlike.likeness;
}

}  // namespace gcnsim::sim
