#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "isa/execution/host_service.h"
#include "isa/memory/address_space.h"

namespace gcnsim::frontend {

// Serves the calls to the host by which ROCm's device library implements HIP's printf, assert, malloc and free.
class Hostcalls final : public isa::HostService {
 public:
  // What hidden_hostcall_buffer points to.
  static constexpr isa::Address kBuffer = isa::AddressSpace::kReservedRange;

  // Makes the buffer and the heap, unless an earlier launch did. The kernel's name is for a failed assertion.
  Hostcalls(isa::AddressSpace& memory, std::string kernel);

  void serve() override;
  bool has_request() const override;
  bool shares(isa::PhysicalAddress address) const override;

  // Whether those of other launches may be in the middle of a call.
  enum class Waves : std::uint8_t { kEnded, kRunning };
  // The text that all kernels have printed since the last call.
  std::string take_printed_text(Waves others = Waves::kEnded);

 private:
  using Slots = std::array<std::uint64_t, 8>;  // one lane's part of a packet

  std::uint64_t answer(std::uint32_t service, const Slots& slots, int lane);
  std::uint64_t continue_message(const Slots& slots, int lane);
  // Returns the number of characters.
  std::uint64_t print(std::string_view message, int lane);

  isa::AddressSpace& memory_;
  std::string kernel_;
  isa::PhysicalAddress physical_ = 0;
};

}  // namespace gcnsim::frontend
