#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/device/line.h"
#include "sim/policies/registry.h"

// The three decisions of a cache. Each L1 and each instruction cache has its own instances. L2 has one of each, and its
// sets are numbered over all slices.
namespace gcnsim::sim {

// An instruction fetch is a load.
enum class AccessKind : std::uint8_t { kLoad, kStore, kAtomic, kPrefetch };

// The vector instruction behind an access.
struct Requester {
  std::uint64_t wave;    // its number in order of dispatch
  std::uint32_t offset;  // of the instruction, in its program
  int lines;             // that it touches in all
};

struct CacheAccess {
  Line line;
  AccessKind kind;
  Cycle now;
  std::optional<Requester> requester;  // known only in L1
};

struct CacheShape {
  int sets;
  int ways;
};

// What became of an access that did not bypass the cache.
struct CacheOutcome {
  bool hit;
  int set;
  int way;
  Line evicted;  // kNoLine after a hit, or if the way was empty
};

class CachePolicy : public Policy {
 public:
  static constexpr bool kIsCopied = true;

  // Called before anything else.
  virtual void start(CacheShape /*shape*/) {}
  virtual void accessed(const CacheAccess& /*access*/, const CacheOutcome& /*outcome*/) {}
};

// A set in which every way holds a line.
struct FullSet {
  int number;
  std::span<const Line> lines;         // by way
  std::span<const std::uint8_t> ages;  // by way: 0 is the one that was used last
};

class ReplacementPolicy : public CachePolicy {
 public:
  static constexpr std::string_view kDecision = "replacement";

  // The way whose line leaves.
  virtual int victim(const CacheAccess& access, const FullSet& set) = 0;
};

class BypassPolicy : public CachePolicy {
 public:
  static constexpr std::string_view kDecision = "bypass";

  // Whether a load that has missed leaves the cache as it is.
  virtual bool bypasses(const CacheAccess& load) = 0;
};

class PrefetchPolicy : public CachePolicy {
 public:
  static constexpr std::string_view kDecision = "prefetcher";
  static constexpr std::size_t kMostLines = 64;

  // Called for each line that is loaded. Returns up to kMostLines others to fetch, of which the core drops those that
  // are cached. They take bandwidth as loads do.
  virtual std::vector<Line> lines_after(const CacheAccess& load, bool hit) = 0;
};

// The card's own: only the instruction cache reads ahead.
inline constexpr std::string_view kHardwarePrefetcher = "hardware";

}  // namespace gcnsim::sim
