#include "isa/memory/host_storage.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <new>
#include <utility>

namespace gcnsim::isa {
namespace {

constexpr std::uint64_t kLargestHeapBuffer = 128 << 10;
// Smaller chunks would take more system calls and mappings; larger ones would waste the data limit.
constexpr std::uint64_t kChunkBytes = 64 << 10;
constexpr std::uint64_t kLargestDenseBuffer = 256 << 20;
constexpr std::uint64_t kHugePageBytes = 2 << 20;
// Room for an inaccessible guard on either side of a reservation, and for aligning it to a huge page.
constexpr std::uint64_t kSlackBytes = 3 * kHugePageBytes;
// How much of a buffer whose size the user chose is committed in huge pages before its use has shown that to pay.
constexpr std::uint64_t kTrustedBytes = 32 << 20;
constexpr std::uint64_t kHostPageBytes = 4096;

// Each isolated run of committed chunks (an island) costs two mappings, and Linux allows 65,530 by default.
constexpr int kMostIslands = 4096;
std::atomic<int> islands_in_process = 0;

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
  void* start = mmap(nullptr, size + kSlackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  reservation_ = static_cast<std::byte*>(start);
  bytes_ = {reservation_ + 2 * kHugePageBytes - std::bit_cast<std::uintptr_t>(start) % kHugePageBytes, size};
  ASAN_POISON_MEMORY_REGION(bytes_.data() + size, kHostPageBytes);
}

HostStorage::~HostStorage() {
  if (committed_chunks_.empty()) return;
  islands_in_process -= islands_;
  ASAN_UNPOISON_MEMORY_REGION(bytes_.data() + bytes_.size(), kHostPageBytes);
  munmap(reservation_, bytes_.size() + kSlackBytes);
}

void HostStorage::expect_dense_use() {
  if (committed_chunks_.empty() || bytes_.size() > kLargestDenseBuffer) return;
  madvise(bytes_.data(), bytes_.size(), MADV_HUGEPAGE);
  if (mprotect(bytes_.data(), bytes_.size(), PROT_READ | PROT_WRITE) == 0)
    committed_chunks_.assign(committed_chunks_.size(), true);
}

void HostStorage::commit(std::uint64_t offset) {
  const std::uint64_t chunk = offset / kChunkBytes;
  used_bytes_ += kHostPageBytes;
  if (committed_chunks_.empty() || committed_chunks_[chunk] || commit_huge_page(offset)) return;
  if (is_committed(chunk - 1) || is_committed(chunk + 1)) return commit_chunks(chunk, 1);
  if (islands_ != 0 && islands_in_process >= kMostIslands) return join_nearest_island(chunk);
  commit_chunks(chunk, 1);
  ++islands_;
  ++islands_in_process;
}

// One fault for a huge page costs far less than 512 for small ones. They may take up to twice the memory that is used.
bool HostStorage::commit_huge_page(std::uint64_t offset) {
  constexpr std::uint64_t kChunks = kHugePageBytes / kChunkBytes;
  const std::uint64_t start = offset / kHugePageBytes * kHugePageBytes;
  const std::uint64_t allowed = 2 * used_bytes_ + (bytes_.size() <= kLargestDenseBuffer ? kTrustedBytes : 0);
  if (start + kHugePageBytes > bytes_.size() || huge_bytes_ + kHugePageBytes > allowed) return false;
  for (std::uint64_t chunk = 0; chunk < kChunks; ++chunk)
    if (committed_chunks_[start / kChunkBytes + chunk]) return false;
  madvise(bytes_.data() + start, kHugePageBytes, MADV_HUGEPAGE);
  commit_chunks(start / kChunkBytes, kChunks);
  huge_bytes_ += kHugePageBytes;
  return true;
}

// Commits the gap to the nearest island. The gap uses no memory, as long as the host backs none of it with huge pages.
void HostStorage::join_nearest_island(std::uint64_t chunk) {
  if (!std::exchange(has_joined_islands_, true)) madvise(bytes_.data(), bytes_.size(), MADV_NOHUGEPAGE);
  std::uint64_t gap = 1;
  while (!is_committed(chunk - gap) && !is_committed(chunk + gap)) ++gap;
  commit_chunks(is_committed(chunk - gap) ? chunk - gap + 1 : chunk, gap);
}

void HostStorage::commit_chunks(std::uint64_t first, std::uint64_t count) {
  const std::span<std::byte> rest = bytes_.subspan(first * kChunkBytes);
  if (mprotect(rest.data(), std::min(count * kChunkBytes, rest.size()), PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
  for (std::uint64_t chunk = first; chunk < first + count; ++chunk) committed_chunks_[chunk] = true;
}

}  // namespace gcnsim::isa
