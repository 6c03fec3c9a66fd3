#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "sim/sampling/census.h"

namespace gcnsim::sim {

// A thread-safe cache of censuses, keyed by code. It is for runs of one launch, on one device and with the same data,
// that differ only in their code or their registers.
class SharedCensuses {
 public:
  // Returns take_census(job), which runs only for the first caller with this code.
  std::shared_ptr<const CensusOrRefusal> of(const Job& job) {
    std::unique_lock all(mutex_);
    const std::span<const std::byte> code = job.launch.program->code();
    Entry& entry = entries_[{job.launch.entry_offset, {reinterpret_cast<const char*>(code.data()), code.size()}}];
    all.unlock();
    const std::scoped_lock one(entry.mutex);
    if (entry.census == nullptr) entry.census = std::make_shared<const CensusOrRefusal>(take_census(job));
    return entry.census;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const CensusOrRefusal> census;
  };

  std::mutex mutex_;
  std::map<std::pair<std::uint32_t, std::string>, Entry> entries_;
};

}  // namespace gcnsim::sim
