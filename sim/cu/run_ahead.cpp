#include "sim/cu/run_ahead.h"

#include <bit>

#include "isa/error.h"
#include "isa/memory/instructions/buffer_resource.h"
#include "sim/policies/catalogue.h"

namespace gcnsim::sim {
namespace {

using isa::Cost;

// Limits on a batch. They bound the host's work and memory, and change no result of a kernel without races.
constexpr int kBatchInstructions = 1024;
constexpr std::size_t kBatchRecords = 192;
// A loop this short that reads LDS may be polling a flag, which it must read afresh each time round.
constexpr std::ptrdiff_t kPollingLoopInstructions = 16;

bool stores_to_scratch(isa::Wave& wave, const isa::Instruction& store) {
  const isa::Encoding encoding = store.encoding();
  return encoding == isa::Encoding::kScratch ||
         (encoding == isa::Encoding::kMubuf && isa::BufferResource(wave, store).adds_lane());
}

// Whether another wave could tell if this executed early. Plain loads promise no order until a barrier,
// an atomic or a cache invalidation, all of which end a batch.
bool must_wait_for_issue(isa::Wave& wave, const isa::Instruction& instruction) {
  switch (instruction.cost) {
    case Cost::kBranch:
    case Cost::kLdsCrossbar:
    case Cost::kNop:
    case Cost::kHint:
    case Cost::kWait:
    case Cost::kPriority:
      return false;
    case Cost::kScalarLoad:
    case Cost::kVectorLoad:
      return instruction.memory.glc || instruction.memory.lds;
    case Cost::kLdsRead:
      return instruction.memory.gds;
    case Cost::kVectorStore:
      return !stores_to_scratch(wave, instruction);
    default:
      return !isa::is_alu(instruction.cost);
  }
}

// Whether a wave is in the middle of taking or posting a request to the host, after an instruction. That is a glc load
// and then a compare-and-swap, which one batch executes together. Otherwise thousands of waves that print would fail
// and retry in numbers that grow as their square.
bool is_calling_host(const isa::Machine& machine, const isa::Instruction& instruction, bool was_calling) {
  if (instruction.cost == Cost::kVectorAtomic || instruction.cost == Cost::kHint)
    return was_calling && machine.host->has_request();
  const isa::MemoryAccess& access = machine.access;
  if (was_calling || instruction.cost != Cost::kVectorLoad || !instruction.memory.glc) return was_calling;
  return access.memory_lanes != 0 && machine.host->shares(access.address[std::countr_zero(access.memory_lanes)]);
}

// Other waves have pushed them out of the host's cache, and asking for all at once overlaps the misses.
[[gnu::always_inline]] inline void prefetch_registers(const isa::Wave& wave) {
  constexpr std::size_t kHostLineBytes = 64;
  constexpr std::size_t kMostVgprs = 48;
  const auto prefetch = [](std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += kHostLineBytes) __builtin_prefetch(&bytes[at], 0, 2);
  };
  prefetch(std::as_bytes(std::span(wave.sgpr)));
  // A barrier or the like is a batch of its own.
  if (wave.next->cost < Cost::kSleep) prefetch(std::as_bytes(wave.vgpr.first(std::min(kMostVgprs, wave.vgpr.size()))));
}

}  // namespace

RunAhead::RunAhead(const Job& job, Company company)
    : setup_(job.setup),
      batches_(job.options.run_ahead),
      company_(company),
      tidies_up_(company == Company::kOthers || has_outside_policies()),
      padding_(job.options.padding),
      has_bank_conflicts_(!job.device.ideals.no_bank_conflicts),
      crossbar_cycles_(isa::kLanes / job.device.lds_banks),
      coalescer_(job.device),
      banks_(job.device) {}

void RunAhead::tidy_up(isa::Machine& machine) {
  machine.float_mode.use({});
  if (company_ == Company::kNone || machine.memory.first_overrun().empty()) return;
  if (first_overrun_.empty()) first_overrun_ = machine.memory.first_overrun();
  machine.memory.forgive_overruns(padding_);
}

void RunAhead::execute(Wavefront& wave, Cycle now) {
  prefetch_registers(wave.context.wave);
  if (wave.executed_ahead == 0) wave.trace.clear();
  if (wave.context.wave.next->cost == Cost::kClock) setup_.set_clocks(now);
  try {
    const int executed = tallies_.empty() ? execute_batch<false>(wave.context.wave, wave.trace)
                                          : execute_batch<true>(wave.context.wave, wave.trace);
    wave.executed_ahead += executed;
    wave.executed += executed;
  } catch (const Fault& fault) {
    has_faulted_ = true;
    throw setup_.located(fault, wave.context);
  }
  if (tidies_up_) [[unlikely]]
    tidy_up(*wave.context.wave.machine);
}

template <bool kTallied>
int RunAhead::execute_batch(isa::Wave& wave, Trace& trace) {
  const isa::Instruction* const first = kTallied ? wave.machine->program.instructions().data() : nullptr;
  const auto step = [&] {
    if constexpr (kTallied) {
      Tally& tally = tallies_[wave.next - first];
      ++tally.executions;
      if (const isa::LaneMask idle = ~wave.exec(); idle != 0) tally.idle_lanes += std::popcount(idle);
    }
    isa::step(wave);
  };
  int executed = 0;
  bool has_read_lds = false;
  bool calls_host = false;
  const auto goes_on = [&] {
    if (calls_host && wave.next->cost != Cost::kClock && wave.next->cost < Cost::kSleep) [[unlikely]]
      return executed < 2 * kBatchInstructions;
    return executed < kBatchInstructions && trace.size() < kBatchRecords && !must_wait_for_issue(wave, *wave.next);
  };
  do {
    const isa::Instruction& instruction = *wave.next;
    step();
    ++executed;
    switch (instruction.cost) {
      case Cost::kBranch: {
        const std::ptrdiff_t distance = wave.next - &instruction;
        trace.put(JumpRecord{.distance = distance});
        if (has_read_lds && distance <= 0 && distance > -kPollingLoopInstructions) return executed;
        break;
      }
      case Cost::kLdsRead:
      case Cost::kLdsWrite:
      case Cost::kLdsAtomic:
      case Cost::kScalarLoad:
      case Cost::kScalarStore:
      case Cost::kScalarAtomic:
      case Cost::kVectorLoad:
      case Cost::kVectorStore:
      case Cost::kVectorAtomic:
        record_access(instruction, wave.machine->access, trace, kTallied ? &tallies_[&instruction - first] : nullptr);
        has_read_lds |= wave.machine->access.lds_lanes != 0;
        break;
      case Cost::kLdsCrossbar:
        trace.put(AccessRecord{.bank_cycles = static_cast<std::uint16_t>(crossbar_cycles_)});
        break;
      case Cost::kBarrier:
      case Cost::kGlobalSync:
      case Cost::kEnd:
      case Cost::kSleep:
        return executed;
      default:
        break;
    }
    if (wave.machine->host != nullptr) calls_host = is_calling_host(*wave.machine, instruction, calls_host);
    if (!batches_ && !calls_host) break;
    for (; isa::is_alu(wave.next->cost); ++executed) step();
  } while (goes_on());
  return executed;
}

void RunAhead::record_access(const isa::Instruction& instruction, const isa::MemoryAccess& access, Trace& trace,
                             Tally* tally) {
  const Cost cost = instruction.cost;
  AccessRecord record{.scratch = access.memory_lanes != 0 && access.scratch, .bypasses_cache = instruction.memory.glc};
  if (access.lds_lanes != 0) {
    const BankCycles banks = banks_.cycles(access, cost == Cost::kLdsAtomic || cost == Cost::kVectorAtomic);
    record.bank_cycles = static_cast<std::uint16_t>(has_bank_conflicts_ ? banks.total : banks.total - banks.conflicts);
    record.conflict_cycles = banks.conflicts;
    if (tally != nullptr) tally->lds_conflict_cycles += banks.conflicts;
  }
  if (isa::is_data_share(cost)) return trace.put(record);
  const auto [addressing, lines] = coalescer_.coalesce(access, cost);
  record.address_cycles = static_cast<std::uint16_t>(addressing.cycles);
  record.unmerged = addressing.unmerged && cost == Cost::kVectorLoad && !record.bypasses_cache;
  if (lines.empty()) return trace.put(record);
  record.consecutive = access.consecutive && access.pieces == 1;
  record.lines = static_cast<std::uint16_t>(lines.size());
  if (tally != nullptr) {
    tally->cache_lines += lines.size();
    tally->went_to_scratch |= access.scratch;
  }
  trace.put(record);
  trace.put_all(lines);
}

}  // namespace gcnsim::sim
