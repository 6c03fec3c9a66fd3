#pragma once

#include <cstdint>

#include "isa/execution/scalar_operands.h"
#include "isa/memory/instructions/buffer_resource.h"
#include "isa/memory/transfer/lane_transfer.h"

namespace gcnsim::isa {

// Computes each lane's address for a MUBUF or MTBUF instruction, and applies the range check.
class BufferAddressing {
 public:
  enum class Kind : std::uint8_t { kUntyped, kFormatted };

  BufferAddressing(Wave& wave, const Instruction& instruction, Kind kind = Kind::kUntyped)
      : wave_(wave),
        instruction_(instruction),
        resource_(wave, instruction),
        scalar_offset_(read_scalar(wave, instruction.src[kScalarOffset])),
        kind_(kind) {}

  const BufferResource& resource() const { return resource_; }
  Address start() const { return resource_.base() + scalar_offset_; }

  // Data format 0 marks a resource with no buffer behind it, which fails every range check.
  bool unbound() const {
    return resource_.data_format() == 0 && !format_extends_stride() && instruction_.encoding() == Encoding::kMubuf;
  }

  // For a resource whose size is in bytes: offsets from start() below this pass the range check.
  std::uint64_t byte_limit() const {
    if (instruction_.generation != Generation::kGfx9) {
      return resource_.records() > scalar_offset_ ? resource_.records() - scalar_offset_ : 0;
    }
    return resource_.adds_lane() && !instruction_.memory.idxen ? ~std::uint64_t{0} : resource_.records();
  }

  // gfx6 ignores the low bits of an address; later chips are set up to honour them.
  std::uint32_t alignment(std::uint32_t bytes) const {
    return instruction_.generation == Generation::kGfx6 ? std::min(bytes, kDwordBytes) : 1;
  }

  LaneTransfer locate(int lane, std::uint32_t bytes, Intent intent) const;
  // Completes the machine's record, once every lane is located.
  void finish_record() const;

 private:
  // From gfx8, if a resource adds the lane id, untyped accesses use its data format as four more bits of stride.
  bool format_extends_stride() const {
    return instruction_.generation >= Generation::kGfx8 && resource_.adds_lane() && kind_ == Kind::kUntyped;
  }
  std::uint32_t address_stride() const;
  std::uint64_t place(std::uint32_t index, std::uint32_t offset) const;
  bool in_range(std::uint32_t index, std::uint32_t offset) const;

  Wave& wave_;
  const Instruction& instruction_;
  BufferResource resource_;
  std::uint32_t scalar_offset_;
  Kind kind_;
};

}  // namespace gcnsim::isa
