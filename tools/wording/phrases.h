#pragma once

#include <string>
#include <string_view>

#include "frontend/launch/run_result.h"
#include "tools/experiment/sweep.h"

// The wording that several views share.
namespace gcnsim::tools {

std::string extent(const sim::Dim3& size);   // "16x16"
std::string_view mode_name(sim::Mode mode);  // "timed"
// How much of a sampled run was timed, and how far to trust it; or why all of it was. Empty for other runs.
std::string sampling_sentence(const frontend::RunResult& run);
std::string_view limiter_label(sim::Limiter limiter);  // "VGPRs", "wave slots"
// "64 VGPRs", or "64 VGPRs and 32 AGPRs".
std::string vector_registers(const frontend::Kernel& kernel);
// What the spills to AGPRs cost: "1,200 moves to and from AGPRs take 4,800 cycles, 31% of the vector ALUs' work".
std::string agpr_spill_cost(const sim::Counters& counters);

const sim::StallReason& main_stall_reason(const sim::Statistics& statistics);
std::string main_stall_cell(const sim::Statistics& statistics);  // "37% memory wait"

// "8", or "2.5" where a CU's waves do not divide evenly.
std::string waves_per_simd(const sim::Occupancy& occupancy, const sim::Device& device);
// "8 waves per CU (2 per SIMD) in 2 groups, limited by VGPRs"
std::string occupancy_summary(const sim::Occupancy& occupancy, const sim::Device& device);
// "gemm on mi50 (gfx906, 60 CUs): 256x256 work-items in 256 groups of 16x16"
std::string launch_heading(const frontend::RunResult& run);

// Groups that each CU really gets at once, which a small grid keeps below its occupancy.
int resident_groups(const frontend::RunResult& run);
// A sentence, or nothing if the grid fills the device.
std::string small_grid_warning(const frontend::RunResult& run);

// "A" for the first of the launches that ran together, and so on.
std::string launch_letter(std::size_t launch);
// The names of those that ran beside it, as a list in words.
std::string other_kernels(const frontend::RunResult& run);

}  // namespace gcnsim::tools
