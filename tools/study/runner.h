#pragma once

#include <cstdint>
#include <string>

#include "tools/experiment/memory_gate.h"
#include "tools/results/notes.h"
#include "tools/study/output.h"

namespace gcnsim::tools {

struct StudyOptions {
  JobOptions jobs;
  Shard shard;
  std::uint64_t memory_limit = default_memory_limit();
};

// What one call of run_study did.
struct StudyWork {
  std::uint64_t points = 0;
  double compile_seconds = 0;  // summed over the threads
  double simulate_seconds = 0;
  std::string first_failure;  // of the earliest point that failed, with its settings
  PointNotes notes;
};

// Runs the shard's points that the output lacks, and saves each in a journal. It leaves the merge to the caller.
// A point that cannot compile or run is saved with its reason. If the host fails, this throws, and saves nothing of
// the points that it struck.
StudyWork run_study(const Study& study, const StudyInputs& inputs, const StudyOutput& output,
                    const StudyOptions& options = {});

}  // namespace gcnsim::tools
