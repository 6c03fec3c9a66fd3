#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/support/note.h"

namespace gcnsim::tools {

// How compilations and simulations share the host. Both functions are called from any thread.
struct JobOptions {
  std::optional<int> jobs;  // every core if absent
  // Called with the share of the activity that is done.
  std::function<void(std::string_view activity, double share)> progress = [](std::string_view, double) {};
  // If set, it gets each build's notes before the build runs, and so even if the run then fails.
  std::function<void(std::span<const frontend::Note>)> on_build_notes;
  std::optional<std::uint64_t> memory_limit;  // in bytes, for the whole process
};

}  // namespace gcnsim::tools
