#include <algorithm>

#include "sim/policies/fetch.h"

namespace gcnsim::sim {
namespace {

class OldestFetcher final : public FetchArbiter {
 public:
  std::size_t pick(std::span<const FetchRequest> /*requests*/, Cycle /*now*/) override { return 0; }
};

class EmptiestFetcher final : public FetchArbiter {
 public:
  std::size_t pick(std::span<const FetchRequest> requests, Cycle /*now*/) override {
    return std::ranges::min_element(requests, {}, &FetchRequest::buffered_bytes) - requests.begin();
  }
};

const bool kOldestFetcherRegistered = register_policy<OldestFetcher>("oldest", "The wave that was dispatched first");
const bool kEmptiestFetcherRegistered =
    register_policy<EmptiestFetcher>("emptiest", "The wave with the fewest bytes in its buffer");

}  // namespace
}  // namespace gcnsim::sim
