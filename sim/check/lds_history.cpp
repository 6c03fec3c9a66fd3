#include "sim/check/lds_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "isa/memory/transfer/transfer.h"

namespace gcnsim::sim {

using isa::kDwordBytes;

void LdsHistory::start_group(std::size_t lds_bytes, int waves) {
  waves_ = waves;
  dwords_.assign(waves > 1 ? lds_bytes / kDwordBytes : 0, {});
  known_.assign(waves_ * waves_, 0);
  reached_.assign(waves_, 0);
  released_.clear();
}

void LdsHistory::pass_barrier(int wave, std::uint64_t finished, std::uint64_t reached) {
  for (std::size_t other = 0; other < waves_; ++other) {
    std::uint64_t& known = known_[other * waves_ + wave];
    known = std::max(known, finished);
  }
  reached_[wave] = reached;
}

LdsHistory::Kind LdsHistory::kind_of(const isa::Instruction& instruction) {
  using enum isa::Cost;
  const isa::Cost cost = instruction.cost;
  if (cost == kLdsAtomic || cost == kVectorAtomic) {
    const std::string& name = instruction.opcode->on(instruction.generation).mnemonic;
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    return has("swap") || has("cmpst") || has("xchg") ? Kind::kSwap : Kind::kUpdate;
  }
  // A direct load from memory into LDS writes LDS, and a direct store reads it.
  const bool is_transfer = isa::is_vector_memory(cost) && instruction.encoding() != isa::Encoding::kFlat;
  return (cost == kLdsRead || cost == kVectorLoad) != is_transfer ? Kind::kRead : Kind::kWrite;
}

void LdsHistory::note(const WaveContext& wave, const isa::Instruction& instruction, std::uint64_t number) {
  const isa::MemoryAccess& record = wave.wave.machine->access;
  Touch now{&wave, &instruction, number, kind_of(instruction)};
  std::optional<std::uint32_t> previous;
  for_each_lds_run(record, [&](int lane, std::uint32_t address, std::uint32_t bytes) {
    if (std::exchange(previous, address) == address || (record.dropped_lanes >> lane & 1) != 0) return;
    now.lane = static_cast<std::uint8_t>(lane);
    std::uint32_t mask = ((1U << bytes) - 1) << address % kDwordBytes;
    for (std::uint32_t index = address / kDwordBytes; mask != 0 && index < dwords_.size(); mask >>= kDwordBytes) {
      now.bytes = mask & 0xf;
      visit(index++, now);
    }
  });
}

bool LdsHistory::is_ordered(const Touch& earlier, const Touch& now) const {
  return earlier.wave == nullptr || earlier.wave == now.wave ||
         earlier.number < known_[now.wave->index_in_group * waves_ + earlier.wave->index_in_group];
}

void LdsHistory::remember(Touches& touches, const Touch& now) const {
  Touch& replaced = touches[is_ordered(touches[0], now) ? 0 : 1];
  // Lanes of one instruction may each touch a different byte, so their masks are merged.
  const std::uint8_t kept = replaced.wave == now.wave && replaced.number == now.number ? replaced.bytes : 0;
  replaced = now;
  replaced.bytes |= kept;
}

void LdsHistory::visit(std::uint32_t index, Touch now) {
  Dword& dword = dwords_[index];
  const WaveSet self = WaveSet{1} << now.wave->index_in_group % 64;
  if (now.kind == Kind::kWrite && (dword.swappers & self) != 0) now.kind = Kind::kSwap;  // it releases a lock
  const bool changes = now.kind != Kind::kRead && takes_new_value(index, now);
  if (now.kind == Kind::kWrite &&
      !changes) {  // as when every work-item sets one flag: treated as a read, as it changes nothing
    dword.writers |= self;
    return remember(dword.reads, now);
  }
  const bool is_atomic = now.kind >= Kind::kUpdate;
  if (is_atomic) synchronise(index, now);

  if (now.kind == Kind::kWrite || (dword.writers & self) == 0) require_order(index, dword.write, now);
  // A swap may race with reads: its loop starts with a plain read, and retries if the value was stale.
  if (now.kind == Kind::kWrite || now.kind == Kind::kUpdate) {
    for (const Touch& read : dword.reads) require_order(index, read, now);
  }
  for (const Touch& atomic : dword.atomics) {
    if (now.kind == Kind::kWrite || (now.kind == Kind::kRead && atomic.kind == Kind::kUpdate))
      require_order(index, atomic, now);
  }

  if (now.kind != Kind::kWrite) {
    if (now.kind == Kind::kSwap) dword.swappers |= self;
    return remember(is_atomic ? dword.atomics : dword.reads, now);
  }
  if (dword.write.wave == now.wave && dword.write.number >= reached_[now.wave->index_in_group])
    now.bytes |= dword.write.bytes;
  dword.write = now;
  dword.writers = self;
}

bool LdsHistory::takes_new_value(std::uint32_t index, const Touch& now) {
  Dword& dword = dwords_[index];
  bool changes = (now.bytes & ~dword.written_bytes) != 0;
  dword.written_bytes |= now.bytes;
  for (std::uint32_t byte = 0; byte < kDwordBytes; ++byte) {
    const std::byte present = now.wave->wave.lds[index * kDwordBytes + byte];
    if ((now.bytes >> byte & 1) != 0) changes |= std::exchange(dword.value[byte], present) != present;
  }
  return changes;
}

void LdsHistory::synchronise(std::uint32_t index, const Touch& now) {
  const std::span<std::uint64_t> known = known_to(now.wave->index_in_group);
  std::vector<std::uint64_t>& released = released_.try_emplace(index, waves_).first->second;
  for (std::size_t wave = 0; wave < waves_; ++wave) released[wave] = std::max(released[wave], known[wave]);
  released[now.wave->index_in_group] = now.number;
  if (now.instruction->dst.present()) std::ranges::copy(released, known.begin());
}

void LdsHistory::require_order(std::uint32_t index, const Touch& earlier, const Touch& now) const {
  const unsigned shared_bytes = earlier.bytes & now.bytes;
  if (shared_bytes == 0 || is_ordered(earlier, now)) return;
  // Reports at the read, so that a read and a write give one finding in either order.
  findings_.add(Defect::kLdsRace, *(earlier.kind == Kind::kRead ? earlier : now).instruction, [&] {
    const auto verb = [](Kind kind) {
      return kind == Kind::kRead ? "reads" : kind == Kind::kWrite ? "writes" : "updates";
    };
    const int other = earlier.wave->index_in_group;
    const std::string fault =
        earlier.number < reached_[other]
            ? fmt::format("and wave {} has no s_waitcnt for that before the barrier between them", other)
            : "with no barrier between them";
    return fmt::format("wave {} {} byte {} of LDS, which wave {} {}, {}", now.wave->index_in_group, verb(now.kind),
                       index * kDwordBytes + std::countr_zero(shared_bytes), other, verb(earlier.kind), fault) +
           findings_.line("in", *now.wave, *now.instruction, now.lane) +
           findings_.line("and", *earlier.wave, *earlier.instruction, earlier.lane);
  });
}

}  // namespace gcnsim::sim
