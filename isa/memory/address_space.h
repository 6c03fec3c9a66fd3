#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/instruction/access.h"
#include "isa/memory/buffer.h"

namespace gcnsim::isa {

// The device's memory. Buffers lie far apart, so a stray access faults and names its buffer, and host
// memory is committed, and filled, only where it is touched.
class AddressSpace {
 public:
  static constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{8} << 30;
  // The last 16 GiB, where a buffer lies only if its request says so.
  static constexpr Address kReservedRange = (Address{1} << 48) - 2 * kMaxBufferBytes;

  // An undo scope: its destructor reverts everything that kernels stored during its lifetime.
  class Trial {
   public:
    // Whether to undo stores to scratch too, which matters only if waves are already resident.
    enum class Scratch : std::uint8_t { kLeft, kUndone };

    explicit Trial(AddressSpace& memory, Scratch scratch = Scratch::kLeft);
    ~Trial();
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;

    // Whether there is anything to undo.
    bool has_changed_memory() const;
    // Ends it, and leaves the stores as they are.
    void keep();

   private:
    std::vector<Buffer*> buffers_;
  };

  // Unless the request gives one, the address is aligned to 4,096 and depends only on the order of calls. Throws
  // InputError past a limit, or if the address is taken.
  Address allocate(BufferRequest request);
  // From now on, chooses only addresses that no pointer of the host can have, so that one pointer may be either kind.
  void avoid_host_addresses() { first_slot_ = kSlots / 2; }
  static constexpr bool may_be_host_address(Address address) { return address >> kSlotBits < kSlots / 2; }
  void release(Address buffer);
  // Resets a buffer to untouched, with new initial values. No Trial may be active.
  void refill(Address buffer, Filler filler);

  // The host's view of a range within one buffer, valid until its release. Throws Fault if outside.
  std::span<std::byte> bytes(Address address, std::uint64_t size);
  PhysicalAddress physical(Address address) const;

  // Visits, in address order, each page of a buffer that a kernel has stored to.
  void for_each_written_page(Address buffer, const PageVisitor& visit) const;
  // Makes every page count as unwritten again. No Trial may be active.
  void forget_writes(Address buffer);
  // The end of the last page of a buffer that anything has touched, in bytes from its start.
  std::uint64_t touched_extent(Address buffer) const;

  // The only buffer that could hold `address`, or null.
  Buffer* buffer_near(Address address) const {
    const std::uint64_t slot = address >> kSlotBits;
    if (slot < slots_.size() && slots_[slot] != nullptr) [[likely]]
      return slots_[slot];
    return search_near(address);
  }
  // Every buffer, by address.
  const std::map<Address, std::unique_ptr<Buffer>>& buffers() const { return buffers_; }
  // The start and the end of each pinned host buffer's physical pages.
  const std::map<PhysicalAddress, PhysicalAddress>& host_ranges() const { return host_ranges_; }
  // The buffer whose bytes or padding contain a physical address, or null.
  const Buffer* buffer_at(PhysicalAddress address) const;
  // The buffer that holds a range and permits the access. Throws a Fault that says why there is none.
  Buffer& buffer_for(Address address, std::uint64_t size, Intent intent, std::optional<int> lane = {}) const;

  // From now on, lets an access overrun a buffer into its padding, as a driver's allocations do. The padding ends at
  // the next multiple of `granule` bytes, which must divide a page.
  void forgive_overruns(std::uint64_t granule) {
    overrun_granule_ = granule;
    first_overrun_.clear();
  }
  // How many of an access's bytes must lie in its buffer: all, unless the rest are in padding that it may use.
  std::uint32_t without_overrun(Address address, std::uint32_t size, Intent intent);
  // Describes the first overrun since forgive_overruns(); empty if there was none.
  const std::string& first_overrun() const { return first_overrun_; }
  // Call it only if first_overrun() is empty. Throws NeedsOneThread while several run, since none is then the first.
  void note_overrun(std::string description);
  void set_has_several_threads(bool has_several) { has_several_threads_ = has_several; }

 private:
  // While there are slots to spare, each buffer has one to itself, with at least kMargin unused on either side.
  static constexpr int kSlotBits = 34;
  static constexpr std::size_t kSlots = std::size_t{1} << (48 - kSlotBits);
  static constexpr std::uint64_t kMargin = ((std::uint64_t{1} << kSlotBits) - kMaxBufferBytes) / 2;

  Buffer* search_near(Address address) const;
  std::string describe_far_miss(Address address) const;
  // The highest buffer that has a byte in a range, or null.
  Buffer* last_within(Address start, std::uint64_t bytes) const;
  Address find_room(const BufferRequest& request);
  PhysicalAddress take_pages(std::uint64_t bytes);
  Address install(std::unique_ptr<Buffer> buffer);
  void index_slots(Address start, std::uint64_t bytes);

  std::map<Address, std::unique_ptr<Buffer>> buffers_;
  std::map<PhysicalAddress, PhysicalAddress> host_ranges_;
  std::map<PhysicalAddress, const Buffer*> by_physical_end_;
  std::vector<Buffer*> slots_;  // the only buffer in each slot; null if it has none or several
  std::size_t first_slot_ = 1;  // slot 0 is for null
  std::size_t latest_slot_ = 0;
  PhysicalAddress next_physical_ = 0;
  std::uint64_t overrun_granule_ = 1;
  std::string first_overrun_;
  bool has_several_threads_ = false;
};

// "1 byte", "4 bytes".
std::string count_bytes(std::uint64_t count);
// The start of a fault's message: "load of 4 bytes at 0x500000010".
std::string describe_access(Intent intent, Address address, std::uint64_t size);

}  // namespace gcnsim::isa
