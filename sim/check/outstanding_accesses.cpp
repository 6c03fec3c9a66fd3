#include "sim/check/outstanding_accesses.h"

#include <fmt/format.h>

#include <algorithm>

namespace gcnsim::sim {

OutstandingAccesses::OutstandingAccesses(isa::Generation generation, Findings& findings)
    : findings_(findings), capacity_(isa::wait_counts(~0, generation)) {}

void OutstandingAccesses::clear() {
  accesses_.clear();
  busy_ = {};
}

OutstandingAccesses::Queue OutstandingAccesses::usual_queue(const isa::Instruction& instruction) {
  if (isa::is_vector_memory(instruction.cost)) return Queue::kVectorMemory;
  if (!isa::is_data_share(instruction.cost)) return Queue::kUnordered;
  return instruction.memory.gds ? Queue::kGds : Queue::kLds;
}

int OutstandingAccesses::limit_for(Queue queue, isa::WaitCounts limits) {
  return queue == Queue::kVectorMemory ? limits.vm : queue == Queue::kReadOut ? limits.exp : limits.lgkm;
}

// The number of later accesses that cannot finish before this one.
std::uint64_t OutstandingAccesses::followers(const Access& access) const {
  return access.queue == Queue::kUnordered ? 0 : issued_[static_cast<std::size_t>(access.queue)] - access.position;
}

void OutstandingAccesses::check(const WaveContext& wave, const isa::Instruction& instruction,
                                const isa::RegisterUse& use) {
  if (!busy_.meets(use.reads) && !busy_.meets(use.writes)) return;
  const Queue own_queue = usual_queue(instruction);
  const bool is_ordered = own_queue != Queue::kUnordered;
  isa::RegisterSet reads = use.reads;
  if (is_ordered) {  // a load to half of a register does not read the other half until it returns
    reads = {};
    for (const isa::Operand& source : instruction.src) reads.add(source);
    reads.sgprs = use.reads.sgprs;
  }

  // Drops an access once it is reported, so that one missing wait gives one finding.
  std::erase_if(accesses_, [&](const Access& access) {
    const bool holds_data = access.queue == Queue::kReadOut;
    const bool writes_later = is_ordered && own_queue == (holds_data ? usual_queue(*access.instruction) : access.queue);
    const bool is_read = !holds_data && access.registers.meets(reads);
    if (!is_read && (writes_later || !access.registers.meets(use.writes))) return false;
    findings_.add(Defect::kMissingWait, instruction, [&] {
      return explain(wave, instruction, access, access.registers.first_in(is_read ? reads : use.writes), is_read);
    });
    return true;
  });
}

std::string OutstandingAccesses::explain(const WaveContext& wave, const isa::Instruction& instruction,
                                         const Access& access, const isa::Operand& shared, bool is_read) const {
  const bool holds_data = access.queue == Queue::kReadOut;
  const char* counter = access.queue == Queue::kVectorMemory ? "vmcnt" : holds_data ? "expcnt" : "lgkmcnt";
  return fmt::format("{} is {} while an earlier access may still {} it; put s_waitcnt {}({}) first",
                     isa::operand_text(shared, instruction.generation), is_read ? "read" : "overwritten",
                     holds_data ? "read" : "write", counter, followers(access)) +
         findings_.line("in", wave, instruction) + findings_.line("the access is in", wave, *access.instruction);
}

void OutstandingAccesses::note(const isa::Wave& wave, const isa::Instruction& instruction, std::uint64_t number) {
  if (instruction.cost == isa::Cost::kWait)
    return wait(isa::wait_counts(instruction.immediate, instruction.generation));
  if (!isa::is_memory(instruction.cost)) return;

  const Queue queue = usual_queue(instruction);
  isa::RegisterSet results;
  if (!instruction.memory.lds && (queue == Queue::kUnordered || wave.exec() != 0)) results.add(instruction.dst);
  const isa::MemoryAccess& record = wave.machine->access;
  const bool in_lds = queue != Queue::kUnordered && queue != Queue::kGds && record.lds_lanes != 0;
  const bool flat_in_lds = in_lds && instruction.encoding() == isa::Encoding::kFlat;
  if (flat_in_lds) add(Queue::kUnordered, instruction, results, number);
  if (!flat_in_lds || record.memory_lanes != 0)
    add(queue, instruction, results, in_lds ? std::optional(number) : std::nullopt);

  const bool on_gfx6 = instruction.generation == isa::Generation::kGfx6;
  if (queue == Queue::kGds || (on_gfx6 && queue == Queue::kVectorMemory && instruction.src[isa::kData].present())) {
    isa::RegisterSet data;
    if (wave.exec() != 0) data.add(instruction.src[isa::kData]);
    add(Queue::kReadOut, instruction, data);
  }
  // The hardware stalls a wave before a counter overflows, which acts as a wait.
  wait(capacity_);
}

void OutstandingAccesses::add(Queue queue, const isa::Instruction& instruction, const isa::RegisterSet& registers,
                              std::optional<std::uint64_t> number_if_lds) {
  const std::uint64_t position = ++issued_[static_cast<std::size_t>(queue)];
  // Unordered accesses are only waited for all together, so track one without results only as the oldest in LDS.
  const auto stands_for_it = [](const Access& older) {
    return older.queue == Queue::kUnordered && older.number_if_lds;
  };
  if (queue == Queue::kUnordered && !instruction.dst.present() &&
      (!number_if_lds || std::ranges::any_of(accesses_, stands_for_it))) {
    return;
  }
  accesses_.push_back({&instruction, registers, queue, position, number_if_lds});
}

void OutstandingAccesses::wait(isa::WaitCounts limits) {
  const isa::Instruction* just_finished = nullptr;
  std::erase_if(accesses_, [&](const Access& access) {
    // A finished access has also read its data, so the kReadOut entry that follows it is done too.
    const bool is_done = followers(access) >= static_cast<std::uint64_t>(limit_for(access.queue, limits)) ||
                         (access.queue == Queue::kReadOut && access.instruction == just_finished);
    just_finished = is_done ? access.instruction : nullptr;
    return is_done;
  });
  busy_ = {};
  for (const Access& access : accesses_) busy_ |= access.registers;
}

std::optional<std::uint64_t> OutstandingAccesses::oldest_in_lds() const {
  const auto oldest = std::ranges::find_if(accesses_, [](const Access& access) { return !!access.number_if_lds; });
  return oldest == accesses_.end() ? std::nullopt : oldest->number_if_lds;
}

}  // namespace gcnsim::sim
