#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <set>
#include <vector>

#include "isa/memory/buffer.h"

namespace gcnsim::isa {

// Says that a kernel has done something whose result may depend on the order of host threads.
struct NeedsOneThread {};

// Which dwords of device memory one of several host threads has used, and how. From these, they learn afterwards
// whether their order could have mattered.
class AccessMarks {
 public:
  // What the threads have in common.
  struct Common {
    // Loads are marked only in these buffers, since most are from others. Any store to one of the others is taken to
    // clash with every load from it.
    std::set<const Buffer*> watched;
    std::mutex atomics;
  };

  explicit AccessMarks(Common& common) : common_(&common) {}

  // An instruction that makes atomic changes holds this.
  std::mutex& atomics() const { return common_->atomics; }

  // Call these before the access. They throw NeedsOneThread for a change to the host's own memory, which the program
  // may be using, so that it cannot be undone.
  void mark(const Buffer& buffer, Address first, std::uint64_t bytes, Intent intent) {
    if (Use& use = use_of(buffer, intent); use.is_exact) use.mark(first - buffer.address(), bytes);
  }
  // For `bytes` at each distance from `first`.
  void mark_each(const Buffer& buffer, Address first, const VectorRegister& distances, std::uint32_t bytes,
                 Intent intent) {
    if (Use& use = use_of(buffer, intent); use.is_exact) use.mark_each(first - buffer.address(), distances, bytes);
  }

  // Whether one has changed a dword that the other has used, unless both only made atomic changes to it.
  bool clashes_with(const AccessMarks& other) const;
  // Adds the other's marks.
  void absorb(const AccessMarks& other);
  std::set<const Buffer*> changed_buffers() const;
  std::size_t marked_pages() const;
  void clear();

 private:
  static constexpr std::uint64_t kPageDwords = kPageBytes / sizeof(std::uint32_t);

  struct Page {
    std::array<std::uint64_t, kPageDwords / 64> bits{};
    std::uint32_t number;
  };
  // The accesses of one kind to one buffer.
  struct Use {
    const Buffer* buffer;
    Intent intent;
    bool is_exact;                      // if not, it stands for all of the buffer
    std::vector<std::uint32_t> places;  // by page number: one more than its index in `pages`, or 0
    std::vector<Page> pages;

    void mark(std::uint64_t offset, std::uint64_t bytes);
    void mark_each(std::uint64_t offset, const VectorRegister& distances, std::uint32_t bytes);
    Page& page(std::uint64_t number);
    bool overlaps(const Use& other) const;
  };

  Use& use_of(const Buffer& buffer, Intent intent) {
    for (Use& use : uses_)
      if (use.buffer == &buffer && use.intent == intent) return use;
    return add_use(buffer, intent);
  }
  Use& add_use(const Buffer& buffer, Intent intent);

  Common* common_;
  std::vector<Use> uses_;
};

}  // namespace gcnsim::isa
