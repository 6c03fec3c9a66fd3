#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/policies/registry.h"

// What has been registered, as the core and the loader of plug-ins see it.
namespace gcnsim::sim {

// In order of name.
std::vector<Alternative> alternatives_for(std::string_view decision);
// Throws std::out_of_range for a name that validate() would refuse.
const PolicyKind& find_policy(std::string_view decision, std::string_view name);
std::span<const CounterDeclaration> declared_counters();

// The program or library that a policy comes from; empty for one of gcnsim's own.
std::string file_of(const PolicyKind& kind);
// Those of all the policies, each once.
std::vector<std::string> files_with_policies();
bool has_outside_policies();

// Calls `load`, and returns the first mistake in the declarations that it makes. They throw nothing meanwhile, because
// an exception must not pass through the system's loader.
std::string mistake_while(const std::function<void()>& load);

}  // namespace gcnsim::sim
