#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>

#include "sim/policies/events.h"

namespace gcnsim::tools {

// Collects the lines that go to and from DRAM, for a simulator of memory to replay.
class MemoryTrace final : public sim::EventObserver {
 public:
  void accessed(const sim::AccessEvent& event) override;
  // "ADDRESS READ|WRITE CYCLE" on each line, in order of time from the first. Throws InputError.
  void write(const std::filesystem::path& file);

 private:
  struct Access {
    std::uint64_t address : 63;
    bool is_write : 1;
    sim::Cycle time;
  };

  std::deque<Access> accesses_;
};

}  // namespace gcnsim::tools
