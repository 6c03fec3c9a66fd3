#include "tools/analysis/memory_trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/support/files.h"

namespace gcnsim::tools {

void MemoryTrace::accessed(const sim::AccessEvent& event) {
  if (event.level == sim::MemoryLevel::kDram)
    accesses_.push_back({event.address, event.access.kind == sim::AccessKind::kStore, event.access.now});
}

void MemoryTrace::write(const std::filesystem::path& file) {
  std::ranges::stable_sort(accesses_, {}, &Access::time);
  const sim::Cycle start = accesses_.empty() ? 0 : accesses_.front().time;
  std::string text;
  for (; !accesses_.empty(); accesses_.pop_front()) {
    const Access& access = accesses_.front();
    text += fmt::format("{:#x} {} {}\n", std::uint64_t{access.address}, access.is_write ? "WRITE" : "READ",
                        access.time - start);
  }
  frontend::write_file_atomically(file, {text});
}

}  // namespace gcnsim::tools
