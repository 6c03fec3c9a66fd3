#include "isa/memory/host_storage.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace gcnsim::isa {
namespace {

constexpr std::uint64_t kLargestHeapBuffer = 128 << 10;
// Smaller chunks would take more system calls and mappings; larger ones would waste the data limit.
constexpr std::uint64_t kChunkBytes = 64 << 10;
constexpr std::uint64_t kLargestDenseBuffer = 256 << 20;
// Left inaccessible on either side of a reservation. One large page, so that it keeps the alignment of those.
constexpr std::uint64_t kGuardBytes = 2 << 20;
constexpr std::uint64_t kHostPageBytes = 4096;

}  // namespace

// The slack after the last byte is poisoned, so that AddressSanitizer reports an overrun of even one byte.
HostStorage::HostStorage(std::uint64_t size) {
  if (size <= kLargestHeapBuffer) {
    heap_.resize(size / sizeof(CacheLine) + 1);
    bytes_ = std::as_writable_bytes(std::span(heap_)).first(size);
    ASAN_POISON_MEMORY_REGION(bytes_.data() + size, heap_.size() * sizeof(CacheLine) - size);
    return;
  }
  committed_chunks_.resize(size / kChunkBytes + 1);
  void* start = mmap(nullptr, size + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  bytes_ = {static_cast<std::byte*>(start) + kGuardBytes, size};
  ASAN_POISON_MEMORY_REGION(bytes_.data() + size, kHostPageBytes);
}

HostStorage::~HostStorage() {
  if (committed_chunks_.empty()) return;
  ASAN_UNPOISON_MEMORY_REGION(bytes_.data() + bytes_.size(), kHostPageBytes);
  munmap(bytes_.data() - kGuardBytes, bytes_.size() + 2 * kGuardBytes);
}

void HostStorage::expect_dense_use() {
  if (committed_chunks_.empty() || bytes_.size() > kLargestDenseBuffer) return;
  madvise(bytes_.data(), bytes_.size(), MADV_HUGEPAGE);
  if (mprotect(bytes_.data(), bytes_.size(), PROT_READ | PROT_WRITE) == 0)
    committed_chunks_.assign(committed_chunks_.size(), true);
}

void HostStorage::commit(std::uint64_t offset) {
  const std::uint64_t chunk = offset / kChunkBytes;
  if (committed_chunks_.empty() || committed_chunks_[chunk]) return;
  const std::span<std::byte> rest = bytes_.subspan(chunk * kChunkBytes);
  if (mprotect(rest.data(), std::min(kChunkBytes, rest.size()), PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  committed_chunks_[chunk] = true;
}

}  // namespace gcnsim::isa
