#include "sim/policies/chosen.h"

#include <fmt/format.h>

#include <filesystem>

namespace gcnsim::sim {

ChosenPolicy::ChosenPolicy(std::string_view decision, std::string_view name, const Device& device)
    : kind_(&find_policy(decision, name)) {
  try {
    if (kind_->make != nullptr) policy_ = kind_->make(device);
  } catch (...) {
    refuse_exception();
  }
}

ChosenPolicy::ChosenPolicy(const ChosenPolicy& other) : kind_(other.kind_) {
  try {
    if (other) policy_ = kind_->copy(*other.policy_);
  } catch (...) {
    refuse_exception();
  }
}

ChosenPolicy& ChosenPolicy::operator=(ChosenPolicy other) noexcept {
  kind_ = other.kind_;
  policy_ = std::move(other.policy_);
  return *this;
}

void ChosenPolicy::refuse(std::string_view deed) const {
  std::error_code gone;
  const std::string file = file_of(*kind_);
  throw PolicyError(
      fmt::format("{} '{}' {}{}", kind_->decision, kind_->name, deed,
                  file.empty() ? "" : "\nIt comes from " + std::filesystem::weakly_canonical(file, gone).string()));
}

void ChosenPolicy::refuse_exception() const try { throw; } catch (const std::exception& error) {
  refuse(fmt::format("threw an exception: {}", error.what()));
} catch (...) {
  refuse("threw something that is not a std::exception");
}

}  // namespace gcnsim::sim
