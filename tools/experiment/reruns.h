#pragma once

#include "tools/analysis/diagnosis.h"
#include "tools/experiment/engine.h"

// Experiments that rerun a launch with a change, to learn what that would gain. `run` is the result of `request`.
namespace gcnsim::tools {

// The same binary in the same mode, for a time that compares with that of `run`. `device_share` is the part of the CUs
// that it gets.
Point rerun_point(frontend::Request request, const frontend::RunResult& run, double device_share = 1);

// Tries each idealisation. The largest gain comes first. Throws InputError if the run is a functional one.
std::vector<WhatIf> what_if(Engine& engine, const frontend::Request& request, const frontend::RunResult& run);

// Tries each way to raise `cap`. Returns nothing for machine code or a functional run.
std::optional<CapTrial> try_raising(Engine& engine, const RegisterCap& cap, const frontend::Request& request,
                                    const frontend::RunResult& run);

// One launch, with all that was found out about it.
struct RunReport : ObservedRun {
  Experiments experiments;
};

// Runs the point, and reruns it if a cap on its registers may be worth raising, or if what-ifs are wanted. Throws
// InputError or Fault.
RunReport investigate(Engine& engine, Point point, bool wants_what_ifs);

}  // namespace gcnsim::tools
