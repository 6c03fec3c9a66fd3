#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "isa/execution/wave.h"
#include "isa/memory/buffer.h"

// A vector memory instruction has two halves. Its encoding picks an accessor, which finds each lane's bytes
// on the host; its opcode picks a mover, which moves them to or from registers.

namespace gcnsim::isa {

inline constexpr std::uint32_t kDwordBytes = 4;
inline constexpr std::uint32_t kWidestLaneBytes = 16;

enum class Shape : std::uint8_t {
  kScattered,
  kUniform,  // every lane has the same bytes
  kRows,     // each dword has its 64 lanes side by side, as in a register; idle lanes may be read too
};

// Where the lanes' bytes lie on the host.
struct LaneLayout {
  std::byte* start;
  const std::uint32_t* distances;  // of each lane from `start`
  LaneMask lanes;
  std::uint32_t dword_stride = kDwordBytes;  // from one of a lane's dwords to the next
  Shape shape = Shape::kScattered;

  std::byte* at(int lane) const { return start + distances[lane]; }
};

// The first register of each operand.
struct Registers {
  VectorRegister* dst = nullptr;  // null where nothing is returned
  const VectorRegister* data = nullptr;
  const VectorRegister* second = nullptr;
};

using Mover = void (*)(const LaneLayout&, const Registers&);

struct Transfer {
  Mover move;
  Intent intent;
  std::uint8_t bytes;  // for each lane
};

// Starts the record of a memory instruction, as one that has touched nothing yet.
inline void reset_record(Machine& machine, std::uint32_t bytes) {
  MemoryAccess& record = machine.access;
  record.memory_lanes = record.lds_lanes = record.dropped_lanes = 0;
  record.piece_stride = 0;
  record.bytes = static_cast<std::uint8_t>(bytes);
  record.pieces = 1;
  record.scratch = record.consecutive = record.in_rows = false;
}

// One execution of a vector memory instruction.
struct VectorAccess {
  VectorAccess(Wave& of, const Instruction& instruction, Transfer what) : wave(of), transfer(what), lanes(of.exec()) {
    if (instruction.dst.present()) registers.dst = wave.vgpr.data() + instruction.dst.code;
    registers.data = wave.vgpr.data() + instruction.src[kData].code;
    reset_record(machine(), transfer.bytes);
  }

  Machine& machine() const { return *wave.machine; }
  void move(const LaneLayout& layout) const {
    if (machine().moves_data) transfer.move(layout, registers);
  }

  Wave& wave;
  Transfer transfer;
  LaneMask lanes;
  Registers registers;
};

// An accessor, compiled for each host path.
using Accessor = ByPath<void (*)(Wave&, const Instruction&, Transfer)>;

template <auto kFunction>
constexpr Accessor accessor_of() {
  return kOnEachPath<kFunction, Wave&, const Instruction&, Transfer>;
}

// `Operation` has kIntent, kBytes and a mover called `move`.
template <typename Operation>
constexpr Transfer transfer_of(HostPath path) {
  // Only whole dwords are moved with host vectors.
  if constexpr (Operation::kIntent != Intent::kAtomic && Operation::kBytes >= kDwordBytes) {
    return {kOnEachPath<Operation::move, const LaneLayout&, const Registers&>.on(path), Operation::kIntent,
            Operation::kBytes};
  } else {
    return {Operation::move, Operation::kIntent, Operation::kBytes};
  }
}

template <const Accessor& kAccessor, typename Operation, HostPath kPath = HostPath::kPortable>
void run_transfer(Wave& wave, const Instruction& instruction) {
  kAccessor.on(kPath)(wave, instruction, transfer_of<Operation>(kPath));
}

template <const Accessor& kAccessor, typename Operation>
constexpr Handlers transfer_handlers() {
  return Handlers::of([](auto path) { return run_transfer<kAccessor, Operation, path()>; });
}

// Guest memory has no alignment that the host could rely on.
template <typename T>
[[gnu::always_inline]] inline T read_unaligned(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
[[gnu::always_inline]] inline void write_unaligned(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace gcnsim::isa
