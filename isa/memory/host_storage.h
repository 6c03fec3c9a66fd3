#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gcnsim::isa {

// Contiguous host memory behind a buffer. A large one starts as reserved address space only, which counts against
// neither the resident set nor `ulimit -d`.
class HostStorage {
 public:
  // Allocates zeroed memory. Throws std::bad_alloc if the host refuses.
  explicit HostStorage(std::uint64_t size);
  // Memory that the caller owns.
  explicit HostStorage(std::span<std::byte> borrowed) : bytes_(borrowed) {}
  ~HostStorage();
  HostStorage(const HostStorage&) = delete;
  HostStorage& operator=(const HostStorage&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }
  // Commits the whole buffer in huge pages, which saves page faults and TLB misses if all of it is used. Does nothing
  // for a buffer too large to commit on a guess.
  void expect_dense_use();
  // Makes the page around `offset` usable; call it once for each. Throws std::bad_alloc if the host refuses.
  void commit(std::uint64_t offset);

 private:
  struct alignas(64) CacheLine : std::array<std::byte, 64> {};

  bool is_committed(std::uint64_t chunk) const { return chunk < committed_chunks_.size() && committed_chunks_[chunk]; }
  bool commit_huge_page(std::uint64_t offset);
  void join_nearest_island(std::uint64_t chunk);
  void commit_chunks(std::uint64_t first, std::uint64_t count);

  std::span<std::byte> bytes_;
  std::byte* reservation_ = nullptr;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t huge_bytes_ = 0;
  std::vector<CacheLine> heap_;         // holds a small buffer
  std::vector<bool> committed_chunks_;  // empty unless the bytes are a reservation
  int islands_ = 0;                     // chunks that were committed apart from all others
  bool has_joined_islands_ = false;
};

}  // namespace gcnsim::isa
