#include "sim/policies/policy.h"

#include <map>
#include <stdexcept>

namespace gcnsim::sim {
namespace {

std::map<std::string, PolicyKind>& registry() {
  static std::map<std::string, PolicyKind> kinds;
  return kinds;
}

}  // namespace

bool register_policy(PolicyKind kind) {
  const std::string name = kind.name;
  if (!registry().emplace(name, std::move(kind)).second) {
    throw std::logic_error("two scheduling policies are called '" + name + "'");
  }
  return true;
}

std::vector<Alternative> schedulers() {
  std::vector<Alternative> all;
  for (const auto& [name, kind] : registry()) all.push_back({name, kind.meaning});
  return all;
}

const PolicyKind& find_policy(const std::string& name) { return registry().at(name); }

}  // namespace gcnsim::sim
