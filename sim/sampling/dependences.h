#pragma once

#include <array>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/device/line.h"
#include "sim/sampling/sliced_job.h"

namespace gcnsim::sim {

// Tracks where the values that a slice loads come from. The slice is valid only if none comes from a store that it
// leaves out, and groups can be surveyed one by one only if none comes from another group.
class Dependences {
 public:
  // What note() throws.
  struct MissingStores {
    std::set<std::size_t> stores;
  };
  struct BufferNeedsWatching {
    const isa::Buffer* buffer;  // the kernel both writes it and takes branches or addresses from it
  };
  struct GroupsCommunicate {
    std::uint32_t code_offset;
  };

  // The `watched` buffers are tracked dword by dword; others only as a whole.
  Dependences(const Job& job, std::set<const isa::Buffer*> watched);

  // Its waves have consecutive slots of scratch, from this address.
  void start_group(isa::Address scratch);
  // Records an access that has just executed. `lines` are its cache lines outside scratch.
  void note(const WaveContext& wave, const isa::Instruction& instruction, std::size_t index, bool steers,
            std::span<const Line> lines);

  // Adds the uses of buffers by other groups, which have changed none. Throws BufferNeedsWatching.
  void absorb(const Dependences& others);

  // Whether a group has stored values in device memory, and so cannot simply be run again.
  bool has_stored() const { return has_stored_; }
  std::vector<isa::Address> steering_buffers() const { return buffers_that(&BufferUse::is_read); }
  std::vector<isa::Address> written_buffers() const { return buffers_that(&BufferUse::is_written); }

 private:
  struct Access {
    const isa::MemoryAccess& record;
    std::size_t index;
    std::uint32_t code_offset;
    bool reads;  // a value that the slice uses
    bool writes;
    bool steers;
  };
  struct BufferUse {
    const isa::Buffer* buffer;
    Line first;
    std::uint64_t lines;
    bool is_watched;
    bool is_read = false;
    bool is_written = false;

    void note(bool reads, bool writes);
  };
  // One dword for each lane of a wave's scratch. `missing` lanes were written by a `store` outside the slice.
  struct Row {
    isa::LaneMask missing = 0;
    std::size_t store = 0;
  };
  struct Dword {
    static constexpr std::uint32_t kManyGroups = ~0U;
    std::uint32_t group = 0;               // the only group to have touched it, or kManyGroups
    std::uint32_t missing_store : 30 = 0;  // 1 + the index of a store outside the slice that wrote it
    std::uint32_t is_read : 1 = 0;
    std::uint32_t is_written : 1 = 0;
  };
  using Page = std::array<Dword, isa::kPageBytes / sizeof(std::uint32_t)>;

  void note_lds(const Access& access);
  void note_scratch(const Access& access);
  void note_buffers(const Access& access, std::span<const Line> lines);
  void note_dword(const Access& access, isa::PhysicalAddress address);
  BufferUse* use_of(Line line);
  std::vector<isa::Address> buffers_that(bool BufferUse::* quality) const;

  const Device& device_;
  isa::AddressSpace& memory_;
  std::set<const isa::Buffer*> watched_;
  isa::PhysicalAddress scratch_ = 0;
  std::uint32_t group_ = 0;
  bool has_stored_ = false;
  std::vector<std::size_t> missing_in_lds_;
  std::vector<Row> rows_;
  std::vector<BufferUse> buffers_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::pair<std::uint64_t, Page*> latest_page_{};
};

}  // namespace gcnsim::sim
