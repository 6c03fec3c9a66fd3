#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "sim/device/device.h"
#include "sim/policies/interface_version.h"

// How a file declares policies, with parameters and counters of their own. Call these functions as the initialisers of
// variables. They throw std::logic_error for a name that is taken or malformed.
namespace gcnsim::sim {

// Marks every file that is built with these headers, so that one of another version is refused before it runs.
[[gnu::used, gnu::retain, gnu::section(".gcnsim")]] static constexpr char kInterfaceMark[] = GCNSIM_INTERFACE_VERSION;

inline constexpr std::size_t kMostDeclaredCounters = 32;
using DeclaredCounts = std::array<std::uint64_t, kMostDeclaredCounters>;

struct DeclaredCounter {
  std::size_t slot;
};

struct CounterDeclaration {
  std::string key;  // among the result's `counters`
  std::string unit;
  std::string meaning;
};
DeclaredCounter declare_counter(CounterDeclaration counter);

template <typename Number>
struct ParameterDeclaration {
  std::string key;  // "SECTION.NAME"
  Number usual;     // its value unless a user sets another
  std::string unit;
  Number least;
  Number most;
  std::string meaning;
};

template <typename Number>
class DeclaredParameter {
 public:
  explicit DeclaredParameter(const Parameter& parameter) : parameter_(&parameter) {}
  Number of(const Device& device) const { return static_cast<Number>(parameter_->get(device)); }

 private:
  const Parameter* parameter_;
};

const Parameter& declare_parameter(const ParameterDeclaration<double>& parameter, bool is_whole);

template <typename Number>
  requires std::same_as<Number, int> || std::same_as<Number, double>
DeclaredParameter<Number> declare_parameter(const ParameterDeclaration<Number>& parameter) {
  const auto& [key, usual, unit, least, most, meaning] = parameter;
  return DeclaredParameter<Number>(
      declare_parameter({key, 1.0 * usual, unit, 1.0 * least, 1.0 * most, meaning}, std::same_as<Number, int>));
}

// The base of every interface. The same calls must get the same answers, so a policy keeps its state in its own object.
class Policy {
 public:
  virtual ~Policy() = default;

 protected:
  // Counts for the launch on whose behalf the policy was called. It has no effect in a constructor.
  void add_to(DeclaredCounter counter, std::uint64_t amount = 1) {
    if (counts_ != nullptr) (*counts_)[counter.slot] += amount;
  }

 private:
  friend class ChosenPolicy;
  DeclaredCounts* counts_ = nullptr;
};

struct PolicyKind {
  std::string_view decision;  // its interface's kDecision
  std::string name;
  std::string meaning;
  std::unique_ptr<Policy> (*make)(const Device& device) = nullptr;  // null for a rule that the core applies itself
  std::unique_ptr<Policy> (*copy)(const Policy& policy) = nullptr;
};

bool register_policy(PolicyKind kind);

// A policy that reads parameters has a constructor that takes the Device.
template <std::derived_from<Policy> Kind>
bool register_policy(std::string name, std::string meaning = {}) {
  PolicyKind kind{Kind::kDecision, std::move(name), std::move(meaning), nullptr, nullptr};
  kind.make = []([[maybe_unused]] const Device& device) -> std::unique_ptr<Policy> {
    if constexpr (std::constructible_from<Kind, const Device&>) {
      return std::make_unique<Kind>(device);
    } else {
      return std::make_unique<Kind>();
    }
  };
  if constexpr (requires { Kind::kIsCopied; }) {
    static_assert(std::is_copy_constructible_v<Kind>, "a sampled launch copies policies of this kind");
    kind.copy = [](const Policy& policy) -> std::unique_ptr<Policy> {
      return std::make_unique<Kind>(static_cast<const Kind&>(policy));
    };
  }
  return register_policy(std::move(kind));
}

}  // namespace gcnsim::sim
