#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace gcnsim::sim {

// What decides how long a piece of work takes. Each is in cycles of one SIMD's share of the resource, so a device on
// which every SIMD does one such cycle in each cycle has used the resource up.
enum class Resource : std::uint8_t {
  // Of a CU.
  kVectorAlu,
  kScalar,
  kLdsPort,
  kLdsBanks,
  kAddresses,
  kL1Sets,  // lines of one access that compete for a set
  // Of the device.
  kL2,
  kDram,
  kStores,
  kScratch,
  kHotAtomics,
  // Of the wave itself: the time that it would take alone, over the number of waves that a SIMD holds.
  kLatency,
  // No resources, but instructions by the loop that they are in, so that other code is other work.
  kFirstLoop,
};
inline constexpr std::size_t kLoopClasses = 6;
inline constexpr std::size_t kResources = static_cast<std::size_t>(Resource::kFirstLoop);

// A guess, from paths and addresses alone. It only tells which work is alike: every time comes from the timing model.
struct Load {
  std::array<double, kResources + kLoopClasses> parts{};

  double& operator[](Resource resource) { return parts[static_cast<std::size_t>(resource)]; }
  double operator[](Resource resource) const { return parts[static_cast<std::size_t>(resource)]; }

  void add(const Load& other, double times = 1) {
    for (std::size_t part = 0; part < parts.size(); ++part) parts[part] += times * other.parts[part];
  }
  Load times(double factor) const {
    Load scaled;
    scaled.add(*this, factor);
    return scaled;
  }
  double greatest() const { return *std::max_element(parts.begin(), parts.begin() + kResources); }
};

// Tells which loads of one instruction are like a given one. A resource that is little used need not agree closely.
class Like {
 public:
  explicit Like(const Load& load) : load_(load) {
    constexpr double kTolerance = 0.08;
    constexpr double kNegligible = 0.02;
    constexpr double kOtherLoops = 0.2;
    const double slack = kNegligible * load.greatest();
    for (std::size_t part = 0; part < load.parts.size(); ++part)
      allowed_.parts[part] = part < kResources ? kTolerance * load.parts[part] + slack : kOtherLoops;
  }

  bool operator()(const Load& other) const {
    for (std::size_t part = 0; part < other.parts.size(); ++part) {
      if (std::abs(load_.parts[part] - other.parts[part]) > allowed_.parts[part]) return false;
    }
    return true;
  }

 private:
  Load load_;
  Load allowed_;
};

}  // namespace gcnsim::sim
