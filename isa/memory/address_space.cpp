#include "isa/memory/address_space.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "isa/count_of.h"
#include "isa/error.h"
#include "isa/memory/access_marks.h"

namespace gcnsim::isa {
namespace {

// Buffers without a size all get the same huge one, which would start them all in the same cache set.
// An odd number of pages between them spreads them out.
constexpr std::uint64_t kHugeBufferBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kStaggerPages = 39;

// An address further than this from a buffer is not blamed on it: it may as well belong to the next one.
constexpr std::uint64_t kNearBytes = std::uint64_t{1} << 30;

std::string name_and_size(const Buffer& buffer) {
  return fmt::format("{} ({})", buffer.name(), count_bytes(buffer.size()));
}

PhysicalAddress physical_end(const Buffer& buffer) { return buffer.first_page() + buffer.pages() * kPageBytes; }

std::uint64_t distance_from(const Buffer& buffer, Address address) {
  const Address end = buffer.address() + buffer.size();
  return address < buffer.address() ? buffer.address() - address : address - std::min(address, end);
}

std::string describe_distance(const Buffer& buffer, Address address) {
  return fmt::format("{} {} {}", count_bytes(distance_from(buffer, address)),
                     address < buffer.address() ? "before" : "past the end of", name_and_size(buffer));
}

std::string describe_miss(const Buffer& buffer, Address address, std::uint64_t size) {
  if (!buffer.holds(address, 1)) return "is " + describe_distance(buffer, address);
  return fmt::format("runs {} past the end of {}", count_bytes(address + size - buffer.address() - buffer.size()),
                     name_and_size(buffer));
}

}  // namespace

std::string count_bytes(std::uint64_t count) { return count_of(count, "byte"); }

std::string describe_access(Intent intent, Address address, std::uint64_t size) {
  constexpr std::array kNames{"load", "store", "atomic"};
  return fmt::format("{} of {} at {:#x}", kNames.at(static_cast<std::size_t>(intent)), count_bytes(size), address);
}

Address AddressSpace::allocate(BufferRequest request) {
  const std::uint64_t size = request.bytes;
  if (size > kMaxBufferBytes) {
    throw InputError(
        fmt::format("{} needs {} bytes; a buffer holds at most {} GiB", request.name, size, kMaxBufferBytes >> 30));
  }
  const Address address = request.address != 0 ? request.address : find_room(request);
  if (address > (kSlots << kSlotBits) - std::max<std::uint64_t>(size, 1))
    throw InputError(fmt::format("{} cannot lie at {:#x}: addresses have 48 bits", request.name, address));
  if (const Buffer* other = last_within(address, size))
    throw InputError(fmt::format("{} cannot lie at {:#x}: it would overlap {}", request.name, address, other->name()));
  const std::uint64_t lead = address % kPageBytes;
  const std::uint64_t pages =
      (lead + size + kPageBytes - 1) / kPageBytes + (size >= kHugeBufferBytes ? kStaggerPages : 0);
  const Buffer::Position start{address, take_pages(pages * kPageBytes) + lead};
  return install(std::make_unique<Buffer>(start, std::move(request)));
}

// Caches tell apart only so many addresses. A program may allocate more than that over its life, so its buffers then
// start again from the bottom, between those that are still there.
PhysicalAddress AddressSpace::take_pages(std::uint64_t bytes) {
  constexpr std::uint64_t kDistinctBytes = std::uint64_t{256} << 30;
  if (first_slot_ != 1 && next_physical_ + bytes > kDistinctBytes) next_physical_ = 0;
  for (auto next = by_physical_end_.upper_bound(next_physical_);
       next != by_physical_end_.end() && next->second->first_page() < next_physical_ + bytes; ++next)
    next_physical_ = next->first;
  return std::exchange(next_physical_, next_physical_ + bytes);
}

void AddressSpace::refill(Address buffer, Filler filler) {
  const Buffer& old = *buffer_near(buffer);
  BufferRequest request = old.request();
  request.filler = std::move(filler);
  install(std::make_unique<Buffer>(Buffer::Position{buffer, old.physical(buffer)}, std::move(request)));
}

AddressSpace::Trial::Trial(AddressSpace& memory, Scratch scratch) {
  for (const auto& [address, buffer] : memory.buffers_) {
    if (buffer->contents() == Contents::kReadOnly) continue;
    if (buffer->contents() != Contents::kScratch || scratch == Scratch::kUndone) buffers_.push_back(buffer.get());
  }
  for (Buffer* buffer : buffers_) buffer->begin_trial();
}

AddressSpace::Trial::~Trial() {
  for (Buffer* buffer : buffers_) buffer->undo_trial();
}

void AddressSpace::Trial::keep() {
  for (Buffer* buffer : std::exchange(buffers_, {})) buffer->keep_trial();
}

bool AddressSpace::Trial::has_changed_memory() const {
  return std::ranges::any_of(buffers_, &Buffer::changed_on_trial);
}

void AddressSpace::release(Address buffer) {
  const auto released = buffers_.extract(buffer_for(buffer, 0, Intent::kLoad).address());
  const Buffer& old = *released.mapped();
  if (old.pages() != 0) {
    host_ranges_.erase(old.first_page());
    by_physical_end_.erase(physical_end(old));
  }
  index_slots(old.address(), old.size());
}

Buffer* AddressSpace::last_within(Address start, std::uint64_t bytes) const {
  const auto above = buffers_.lower_bound(start + std::max<std::uint64_t>(bytes, 1));
  if (above == buffers_.begin()) return nullptr;
  Buffer& last = *std::prev(above)->second;
  return last.address() >= start || last.address() + last.size() > start ? &last : nullptr;
}

// Slots are taken in rotation, so that a stale pointer faults for as long as possible.
Address AddressSpace::find_room(const BufferRequest& request) {
  constexpr std::uint64_t kSlotBytes = std::uint64_t{1} << kSlotBits;
  constexpr std::size_t kTriesForOwnSlot = 32;
  constexpr std::uint64_t kSharedSlotGap = 1 << 20;
  for (std::size_t tried = 0; tried < kSlots + kTriesForOwnSlot; ++tried) {
    latest_slot_ = std::max(first_slot_, (latest_slot_ + 1) % (kReservedRange >> kSlotBits));
    const Address start = latest_slot_ << kSlotBits;
    const Buffer* last = last_within(start, kSlotBytes);
    if (last == nullptr) return start + kMargin;
    const Address after = (last->address() + last->size()) / kPageBytes * kPageBytes + kSharedSlotGap;
    if (tried >= kTriesForOwnSlot && after + request.bytes + kSharedSlotGap <= start + kSlotBytes) return after;
  }
  throw InputError(fmt::format("no room for {}: the device has run out of addresses", request.name));
}

Address AddressSpace::install(std::unique_ptr<Buffer> buffer) {
  const Address address = buffer->address();
  const std::uint64_t bytes = buffer->size();
  if (buffer->pages() != 0) {
    by_physical_end_[physical_end(*buffer)] = buffer.get();
    if (buffer->request().is_on_host) host_ranges_[buffer->first_page()] = physical_end(*buffer);
  }
  buffers_[address] = std::move(buffer);
  index_slots(address, bytes);
  return address;
}

void AddressSpace::index_slots(Address start, std::uint64_t bytes) {
  for (std::size_t slot = start >> kSlotBits; slot <= (start + bytes) >> kSlotBits; ++slot) {
    if (slot >= slots_.size()) slots_.resize(slot + 1);
    const Address slot_start = slot << kSlotBits;
    Buffer* last = last_within(slot_start, std::uint64_t{1} << kSlotBits);
    const bool is_shared = last != nullptr && last->address() > slot_start &&
                           last_within(slot_start, last->address() - slot_start) != nullptr;
    slots_[slot] = is_shared ? nullptr : last;
  }
}

Buffer* AddressSpace::search_near(Address address) const {
  const auto next = buffers_.upper_bound(address);
  Buffer* below = next != buffers_.begin() ? std::prev(next)->second.get() : nullptr;
  Buffer* above = next != buffers_.end() ? next->second.get() : nullptr;
  const auto distance = [&](const Buffer* buffer) {
    return buffer != nullptr ? distance_from(*buffer, address) : UINT64_MAX;
  };
  // The padding after a buffer is its own, however near the next one is.
  Buffer* nearest = distance(below) < std::max(kPageBytes, distance(above)) ? below : above;
  return distance(nearest) <= kNearBytes ? nearest : nullptr;
}

const Buffer* AddressSpace::buffer_at(PhysicalAddress address) const {
  const auto next = by_physical_end_.upper_bound(address);
  return next != by_physical_end_.end() && next->second->first_page() <= address ? next->second : nullptr;
}

std::string AddressSpace::describe_far_miss(Address address) const {
  if (first_slot_ != 1 && may_be_host_address(address))
    return "is in no buffer: if it is the host's, that memory must be pinned, registered or managed";
  const Buffer* below = nullptr;
  const Buffer* above = nullptr;
  for (const auto& [start, buffer] : buffers_) {
    if (buffer->is_internal()) continue;
    if (start <= address) below = buffer.get();
    if (start > address && above == nullptr) above = buffer.get();
  }
  std::vector<const Buffer*> neighbours{below, above};
  std::erase(neighbours, nullptr);
  std::ranges::sort(neighbours, {}, [&](const Buffer* buffer) { return distance_from(*buffer, address); });
  std::string text = "is in no buffer";
  for (const Buffer* buffer : neighbours) {
    text += (buffer == neighbours.front() ? ": it is " : ", and ") + describe_distance(*buffer, address);
  }
  return text;
}

Buffer& AddressSpace::buffer_for(Address address, std::uint64_t size, Intent intent, std::optional<int> lane) const {
  const auto fault = [&](const std::string& cause) {
    return Fault(Fault::Cause::kMemory, fmt::format("{} {}", describe_access(intent, address, size), cause), lane);
  };
  Buffer* buffer = buffer_near(address);
  if (buffer != nullptr && buffer->holds(address, size) && buffer->permits(intent, address)) return *buffer;

  if (address < kMargin) throw fault("is through a null pointer");
  if (buffer == nullptr || distance_from(*buffer, address) > kNearBytes) throw fault(describe_far_miss(address));
  if (!buffer->holds(address, size)) throw fault(describe_miss(*buffer, address, size));
  if (buffer->contents() == Contents::kReadOnly)
    throw fault(fmt::format("is to {}, which is read-only", buffer->name()));
  throw fault(fmt::format("is to read-only constants or code, {} into {}", count_bytes(address - buffer->address()),
                          buffer->name()));
}

std::uint32_t AddressSpace::without_overrun(Address address, std::uint32_t size, Intent intent) {
  const Buffer* buffer = buffer_near(address);
  if (buffer == nullptr || address < buffer->address()) return size;
  if (intent != Intent::kLoad && buffer->contents() != Contents::kWritable) return size;
  const Address end = buffer->address() + buffer->size();
  const auto ends_within = [&](std::uint64_t granule) {
    return address + size <= (end + granule - 1) / granule * granule;
  };
  if (ends_within(1)) return size;
  // Compilers widen an aligned load of three bytes or shorts to whole dwords, which is no error of the kernel's.
  constexpr std::uint64_t kDword = sizeof(std::uint32_t);
  const bool is_widened = intent == Intent::kLoad && address < end && address % kDword == 0 && ends_within(kDword);
  if (!is_widened) {
    if (!ends_within(overrun_granule_)) return size;
    if (first_overrun_.empty())
      note_overrun(fmt::format("{} {}; it works only because drivers pad their allocations",
                               describe_access(intent, address, size), describe_miss(*buffer, address, size)));
  }
  return static_cast<std::uint32_t>(end - std::min(address, end));
}

std::span<std::byte> AddressSpace::bytes(Address address, std::uint64_t size) {
  return buffer_for(address, size, Intent::kLoad).lend(address, size);
}

void AddressSpace::note_overrun(std::string description) {
  if (has_several_threads_) throw NeedsOneThread{};
  first_overrun_ = std::move(description);
}

PhysicalAddress AddressSpace::physical(Address address) const {
  return buffer_for(address, 0, Intent::kLoad).physical(address);
}

void AddressSpace::for_each_written_page(Address buffer, const PageVisitor& visit) const {
  buffer_for(buffer, 0, Intent::kLoad).for_each_written_page(visit);
}

void AddressSpace::forget_writes(Address buffer) { buffer_for(buffer, 0, Intent::kLoad).forget_writes(); }

std::uint64_t AddressSpace::touched_extent(Address buffer) const {
  return buffer_for(buffer, 0, Intent::kLoad).touched_extent();
}

}  // namespace gcnsim::isa
