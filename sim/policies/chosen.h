#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "sim/policies/catalogue.h"

namespace gcnsim::sim {

// A policy threw, or made a choice that the hardware does not allow. The message names it.
class PolicyError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// One instance of the policy that a device chose. Every call to a policy goes through here.
class ChosenPolicy {
 public:
  ChosenPolicy(std::string_view decision, std::string_view name, const Device& device);
  ChosenPolicy(const ChosenPolicy& other);
  ChosenPolicy(ChosenPolicy&&) noexcept = default;
  ChosenPolicy& operator=(ChosenPolicy other) noexcept;
  ~ChosenPolicy() = default;

  // False where the core applies the rule itself.
  explicit operator bool() const { return policy_ != nullptr; }
  std::string_view name() const { return kind_->name; }
  // `deed` continues "scheduler 'NAME' ".
  [[noreturn]] void refuse(std::string_view deed) const;

 protected:
  template <typename Call>
  decltype(auto) call(DeclaredCounts* counts, Call&& call) const try {
    policy_->counts_ = counts;
    return std::forward<Call>(call)(*policy_);
  } catch (...) {
    refuse_exception();
  }

 private:
  [[noreturn]] void refuse_exception() const;

  const PolicyKind* kind_;
  std::unique_ptr<Policy> policy_;
};

template <typename Interface>
class Chosen : public ChosenPolicy {
 public:
  Chosen(std::string_view name, const Device& device) : ChosenPolicy(Interface::kDecision, name, device) {}

  // What the policy counts goes to `counts`, which may be null.
  template <typename Method, typename... Arguments>
  decltype(auto) ask(DeclaredCounts* counts, Method method, Arguments&&... arguments) const {
    return call(counts, [&](Policy& policy) -> decltype(auto) {
      return (static_cast<Interface&>(policy).*method)(std::forward<Arguments>(arguments)...);
    });
  }
};

}  // namespace gcnsim::sim
