#pragma once

#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "frontend/launch/build.h"
#include "frontend/support/hash.h"

namespace gcnsim::tools {

// The binaries that a study made last, so that each is compiled and decoded once. Threads may share one.
class BuildCache {
 public:
  // Only the call that compiled it gets a compile time. Throws as KernelBuilder does, again on every call.
  frontend::Build build(const frontend::LaunchSpec& spec, const isa::Target& target);

 private:
  template <typename Made>
  struct Shelf {
    std::map<frontend::Hash, std::shared_future<Made>> entries;
    std::deque<frontend::Hash> oldest_first;
  };

  frontend::Build build_as(const frontend::Hash& key, const frontend::LaunchSpec& spec, const isa::Target& target);
  template <typename Made, typename Make>
  std::shared_future<Made> find_or_make(Shelf<Made>& shelf, const frontend::Hash& key, Make make);

  std::mutex mutex_;
  Shelf<frontend::KernelBuilder> builders_;
  Shelf<frontend::Build> builds_;
};

}  // namespace gcnsim::tools
