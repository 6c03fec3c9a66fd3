#pragma once

#include <string>
#include <vector>

#include "tests/isa/memory/memory_rig.h"

// Cases for the rows that plain_model.h does not describe. Each list is empty for a mnemonic of another kind.

namespace gcnsim::test {

std::vector<MemoryCase> scalar_memory_cases(const std::string& mnemonic);
std::vector<MemoryCase> data_share_cases(const std::string& mnemonic);
std::vector<MemoryCase> special_buffer_cases(const std::string& mnemonic, const isa::Target& target);

inline MemoryCase changes_nothing(const std::string& line) {
  return {line, [](MemoryRig& rig) { return rig.snapshot(); }};
}

}  // namespace gcnsim::test
