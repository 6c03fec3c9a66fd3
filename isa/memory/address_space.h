#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "isa/memory/access.h"

namespace gcnsim::isa {

// Gives a buffer's bytes from `offset` their first values. Offsets are multiples of 4,096. It may be
// called in any order, and under any host rounding mode.
using Filler = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;

enum class Contents : std::uint8_t { kData, kReadOnly, kScratch };

struct BufferRequest {
  std::string name;  // as a fault calls it: "argument 'a'"
  std::uint64_t bytes = 0;
  Contents contents = Contents::kData;
  Filler filler;  // zeros if empty
};

// The device's memory. Buffers lie far apart, so a stray access faults and names its buffer, and host
// memory is committed, and filled, only where it is touched.
class AddressSpace {
 public:
  static constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{8} << 30;

  // Addresses are aligned to 4,096 and depend only on the order of calls. Throws InputError past a limit.
  Address allocate(BufferRequest request);
  // A buffer over host memory that the caller owns, and keeps until the buffer is released.
  Address adopt(std::string name, std::span<std::byte> storage);
  void release(Address buffer);

  // The host's view of a range within one buffer, valid until its release. Throws Fault if outside.
  std::span<std::byte> bytes(Address address, std::uint64_t size);
  PhysicalAddress physical(Address address) const;

  // Visits, in address order, each page of a buffer that a kernel has stored to.
  void for_each_written_page(Address buffer,
                             const std::function<void(std::uint64_t offset, std::span<const std::byte>)>& visit) const;
  // The end of the last page of a buffer that anything has touched, in bytes from its start.
  std::uint64_t touched_extent(Address buffer) const;
};

}  // namespace gcnsim::isa
