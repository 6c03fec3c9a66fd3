// Formatted buffer loads and stores. Compute kernels seldom use them, so they always go lane by lane.

#include <array>

#include "isa/instruction/program.h"
#include "isa/memory/instructions/buffer_addressing.h"
#include "isa/memory/instructions/buffer_format.h"
#include "isa/memory/instructions/vector_memory.h"
#include "isa/memory/transfer/lane_blocks.h"

namespace gcnsim::isa {
namespace {

// A resource's component selects: a constant, or one of the element's components.
constexpr std::uint32_t kSelectOne = 1;
constexpr std::uint32_t kSelectX = 4;

// The bits of an operand that hold one component.
struct ComponentField {
  int dword;
  int shift;
  std::uint32_t value_mask;
  std::uint32_t kept_mask;  // the register's bits that a load leaves alone
};

ComponentField component_field(FormatRegisters registers, bool unpacked, int component) {
  if (registers == FormatRegisters::kDwords) return {component, 0, ~0U, 0};
  if (registers == FormatRegisters::kHighHalf) return {0, 16, 0xffff, 0xffff};
  if (unpacked) return {component, 0, 0xffff, 0};
  const int shift = component % 2 * 16;
  return {component / 2, shift, 0xffff, ~(0xffffU << shift)};
}

class FormattedAccess {
 public:
  FormattedAccess(const VectorAccess& access, const Instruction& instruction, FormatRegisters registers)
      : access_(access),
        addressing_(access.wave, instruction, BufferAddressing::Kind::kFormatted),
        typed_(instruction.encoding() == Encoding::kMtbuf),
        format_(typed_ ? instruction.memory.data_format : resource_data_format(),
                typed_ ? instruction.memory.number_format : addressing_.resource().number_format(),
                registers != FormatRegisters::kDwords, access.transfer.intent) {
    const Signature& signature = instruction.opcode->signature;
    count_ = dwords(access.transfer.intent == Intent::kLoad ? signature.dst : signature.src[kData]);
    const bool unpacked = access.machine().program.target().has(Feature::kUnpackedD16);
    for (int i = 0; i < count_; ++i) fields_[i] = component_field(registers, unpacked, i);
  }

  void run() const {
    const Intent intent = access_.transfer.intent;
    reset_record(access_.machine(), format_.bytes());
    access_.machine().float_mode.use({});
    for_each_lane(access_.lanes, [&](int lane) {
      const LaneTransfer element = addressing_.locate(lane, format_.bytes(), intent);
      intent == Intent::kLoad ? load(element, lane) : store(element, lane);
    });
    addressing_.finish_record();
  }

 private:
  // Nothing is read from an unbound resource, so any valid format will do.
  std::uint32_t resource_data_format() const {
    constexpr std::uint32_t kOneDword = 4;
    return addressing_.unbound() ? kOneDword : addressing_.resource().data_format();
  }

  std::uint32_t select(int component) const {
    return typed_ ? kSelectX + component : addressing_.resource().component_select(component);
  }

  void load(const LaneTransfer& element, int lane) const {
    const Components values = element.dropped() ? Components{} : format_.unpack(element.read());
    for (int i = 0; i < count_; ++i) {
      const std::uint32_t constant = select(i) == kSelectOne ? format_.one() : 0;
      const std::uint32_t value = select(i) >= kSelectX ? values[select(i) - kSelectX] : constant;
      const ComponentField& field = fields_[i];
      std::uint32_t& dst = access_.registers.dst[field.dword][lane];
      dst = (dst & field.kept_mask) | (value & field.value_mask) << field.shift;
    }
  }

  // The reverse of a load. A component that no register supplies is stored as 0.
  void store(const LaneTransfer& element, int lane) const {
    Components values{};
    for (int i = count_ - 1; i >= 0; --i) {
      const ComponentField& field = fields_[i];
      if (select(i) < kSelectX) continue;
      values[select(i) - kSelectX] = access_.registers.data[field.dword][lane] >> field.shift & field.value_mask;
    }
    element.write(format_.pack(values));
  }

  const VectorAccess& access_;
  BufferAddressing addressing_;
  bool typed_;  // the format is the instruction's, not the resource's
  BufferFormat format_;
  int count_;  // of components in registers
  std::array<ComponentField, 4> fields_{};
};

template <FormatRegisters kRegisters>
void locate_formatted(const VectorAccess& access, const Instruction& instruction) {
  FormattedAccess(access, instruction, kRegisters).run();
}

template <Intent kIntent, FormatRegisters kRegisters>
void access_formatted(Wave& wave, const Instruction& instruction) {
  access_vector_memory<locate_formatted<kRegisters>>(wave, instruction, {.intent = kIntent});
}

template <FormatRegisters kRegisters>
Handler formatted_handler_for(Intent intent) {
  return intent == Intent::kLoad ? access_formatted<Intent::kLoad, kRegisters>
                                 : access_formatted<Intent::kStore, kRegisters>;
}

}  // namespace

Handler formatted_handler(Intent intent, FormatRegisters registers) {
  using enum FormatRegisters;
  if (registers == kDwords) return formatted_handler_for<kDwords>(intent);
  return registers == kHalves ? formatted_handler_for<kHalves>(intent) : formatted_handler_for<kHighHalf>(intent);
}

}  // namespace gcnsim::isa
