#include "isa/memory/host_storage.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

namespace gcnsim::isa {
namespace {

constexpr std::uint64_t kLargestHeapBuffer = 128 << 10;
// Smaller chunks would take more system calls and mappings; larger ones would waste the data limit.
constexpr std::uint64_t kChunkBytes = 64 << 10;
constexpr std::uint64_t kLargestDenseBuffer = 256 << 20;
// An inaccessible guard on either side of a reservation. It is one huge page, to keep the huge pages aligned.
constexpr std::uint64_t kGuardBytes = 2 << 20;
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
  void* start = mmap(nullptr, size + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  bytes_ = {static_cast<std::byte*>(start) + kGuardBytes, size};
  ASAN_POISON_MEMORY_REGION(bytes_.data() + size, kHostPageBytes);
}

HostStorage::~HostStorage() {
  if (committed_chunks_.empty()) return;
  islands_in_process -= islands_;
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
  if (is_committed(chunk - 1) || is_committed(chunk + 1)) return commit_chunks(chunk, 1);
  if (islands_ != 0 && islands_in_process >= kMostIslands) return join_nearest_island(chunk);
  commit_chunks(chunk, 1);
  ++islands_;
  ++islands_in_process;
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
