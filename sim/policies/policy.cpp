#include "sim/policies/policy.h"

#include <fmt/format.h>

#include <map>

#include "isa/error.h"

namespace gcnsim::sim {
namespace {

std::map<std::string, PolicyKind, std::less<>>& registry() {
  static std::map<std::string, PolicyKind, std::less<>> kinds;
  return kinds;
}

}  // namespace

bool register_policy(PolicyKind kind) {
  const std::string name = kind.name;
  return registry().emplace(name, std::move(kind)).second;
}

std::vector<std::string> policy_names() {
  std::vector<std::string> names;
  for (const auto& [name, kind] : registry()) names.push_back(name);
  return names;
}

const PolicyKind& find_policy(std::string_view name) {
  const auto found = registry().find(name);
  if (found == registry().end()) {
    throw InputError(fmt::format("unknown scheduler '{}'; choose from {}", name, fmt::join(policy_names(), ", ")));
  }
  return found->second;
}

}  // namespace gcnsim::sim
