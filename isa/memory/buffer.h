#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "isa/instruction/access.h"
#include "isa/memory/host_storage.h"
#include "isa/memory/page_set.h"

namespace gcnsim::isa {

// Writes the initial values of a buffer's bytes from `offset`, which is a multiple of 4,096. It may be called in any
// order, more than once, on several threads at a time, and under any host rounding mode.
using Filler = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;
using PageVisitor = std::function<void(std::uint64_t offset, std::span<const std::byte> bytes)>;

enum class Contents : std::uint8_t { kWritable, kReadOnly, kScratch };

struct BufferRequest {
  std::string name;  // for messages: "argument 'a'"
  std::uint64_t bytes = 0;
  Contents contents = Contents::kWritable;
  Filler filler;                     // zeros if empty
  std::uint64_t constant_bytes = 0;  // a read-only prefix of an otherwise writable buffer
  bool is_internal = false;          // the runtime's own, so never blamed for a stray pointer
  Address address = 0;               // where it must lie; 0 for anywhere
  std::byte* borrowed = nullptr;     // host memory to use, which the caller keeps until the buffer is released
  bool is_on_host = false;           // pinned memory, which kernels reach over the host link
};

enum class Intent : std::uint8_t { kLoad, kStore, kAtomic };

// One allocation of device memory. Each page gets host memory and its first values when it is first touched.
// Several threads may touch it at once.
class Buffer {
 public:
  struct Position {
    Address address;
    PhysicalAddress physical;
  };

  Buffer(Position start, BufferRequest request);

  const BufferRequest& request() const { return request_; }
  const std::string& name() const { return request_.name; }
  Address address() const { return start_.address; }
  std::uint64_t size() const { return request_.bytes; }
  // The physical pages that it lies in.
  PhysicalAddress first_page() const { return start_.physical / kPageBytes * kPageBytes; }
  std::uint64_t pages() const { return (start_.physical % kPageBytes + size() + kPageBytes - 1) / kPageBytes; }
  Contents contents() const { return request_.contents; }
  bool is_internal() const { return request_.is_internal || contents() == Contents::kScratch; }

  bool holds(Address first, std::uint64_t bytes) const {
    return bytes <= size() && first - address() <= size() - bytes;
  }
  // For an access that begins at `first`.
  bool permits(Intent intent, Address first) const { return intent == Intent::kLoad || first >= writable_from_; }
  PhysicalAddress physical(Address at) const { return start_.physical + (at - address()); }
  // The host's pointer for an address. It is valid only in pages that have been touched.
  std::byte* host(Address at) const { return storage_.bytes().data() + (at - address()); }

  // Whether touch() would have nothing to do. Both take a range that the buffer holds, and that is not empty.
  bool is_touched(Address first, std::uint64_t bytes, Intent intent) const {
    return ready_for(intent).contains_all(page(first), page(first + bytes - 1));
  }
  void touch(Address first, std::uint64_t bytes, Intent intent) {
    if (!is_touched(first, bytes, intent)) [[unlikely]]
      touch_pages(page(first), page(first + bytes - 1), intent);
  }

  // The same for `bytes` at each distance from `first`.
  void touch_each(Address first, const VectorRegister& distances, std::uint32_t bytes, Intent intent) {
    constexpr std::uint32_t kWithinPage = kPageBytes - 1;
    std::uint32_t last_bytes = 0;  // counted from the start of each lane's first page
    for (const std::uint32_t distance : distances)
      last_bytes |= ((static_cast<std::uint32_t>(first - address()) + distance) & kWithinPage) + bytes - 1;
    const PageSet& ready = ready_for(intent);
    const auto is_ready = [&](std::uint32_t distance) { return ready.contains(page(first + distance)); };
    if (last_bytes <= kWithinPage && std::ranges::all_of(distances, is_ready)) return;
    for (const std::uint32_t distance : distances) touch(first + distance, bytes, intent);
  }

  // Touches a range for the host, which may change it at any time after.
  std::span<std::byte> lend(Address first, std::uint64_t bytes);

  // The host's view of bytes past the end, within the last page. They start as zeros, and only kernels see them.
  std::span<std::byte> padding(Address first, std::uint32_t bytes);

  void for_each_written_page(const PageVisitor& visit) const;
  void forget_writes() { written_ = no_pages(); }
  std::uint64_t touched_extent() const { return touched_extent_; }

  // Stores from the first of these on can be undone. Trials may nest.
  void begin_trial();
  void undo_trial();
  void keep_trial();
  // Whether any byte has changed since the latest trial began.
  bool changed_on_trial() const;

 private:
  struct SavedPage {
    std::uint64_t number;
    std::vector<std::byte> bytes;  // none if it had its first values, which can be made again
  };
  struct Trial {
    PageSet written_before;
    std::vector<std::byte> original_padding;
    std::vector<SavedPage> saved_pages;
  };

  const PageSet& ready_for(Intent intent) const { return intent == Intent::kLoad ? touched_ : written_; }
  std::uint64_t page(Address at) const { return (at - address()) / kPageBytes; }
  std::span<std::byte> page_bytes(std::uint64_t number) const;
  void touch_pages(std::uint64_t first, std::uint64_t last, Intent intent);
  void fill_page(std::uint64_t number);
  void save_page(std::uint64_t number);
  void recall(const SavedPage& saved, std::span<std::byte> bytes) const;
  PageSet no_pages() const { return PageSet(size() / kPageBytes + 1); }

  Position start_;
  BufferRequest request_;
  Address writable_from_ = address() + (contents() == Contents::kReadOnly ? size() : request_.constant_bytes);
  HostStorage storage_;
  std::vector<std::byte> padding_;  // separate, as the storage may be borrowed; empty until it is used
  std::once_flag padding_made_;
  PageSet touched_ = no_pages();
  PageSet written_ = no_pages();
  PageSet altered_ = no_pages();  // those that may have lost their first values
  std::uint64_t touched_extent_ = 0;
  std::vector<Trial> trials_;                // the innermost last
  std::mutex mutex_;                         // for `storage_`, `touched_extent_` and the saved pages
  std::array<std::mutex, 16> page_mutexes_;  // by page number, so that threads fill different pages side by side
};

}  // namespace gcnsim::isa
