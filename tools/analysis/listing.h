#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/launch/build.h"

namespace gcnsim::tools {

struct ListedInstruction {
  std::uint32_t offset = 0;  // in the program
  std::string text;          // as llvm-mc accepts it
  std::optional<std::uint32_t> branch_target;
  std::optional<frontend::SourceLine> source;
  int live_vgprs = 0;  // also where the kernel cannot reach it
};

struct ListedFunction {
  frontend::Function function;
  std::vector<ListedInstruction> instructions;
};

// What can be known of a kernel's code without running it.
struct Listing {
  frontend::Build build;
  // In address order: the kernel and the functions that it may call.
  std::vector<ListedFunction> functions;
  bool liveness_is_complete = true;  // if not, the counts of live VGPRs are lower bounds

  std::uint32_t code_bytes() const;
  // The first instruction at which most VGPRs are live.
  const ListedInstruction& peak() const;
};

Listing list_kernel(const frontend::Build& build);

}  // namespace gcnsim::tools
