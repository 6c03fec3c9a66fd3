#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "frontend/code_object/code_object.h"
#include "sim/device/device.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/random_assembly.h"

// What several targets make their seeds and their surroundings of.
namespace gcnsim::fuzz {

// The bundled workloads' launch files, sorted.
std::vector<std::filesystem::path> workload_launch_files();

// Some small workloads, compiled for each generation.
std::vector<std::shared_ptr<const frontend::CodeObject>> compiled_workloads();

// Machine code with every row in every form, in pieces. An instruction that may fault or jump ends its piece.
Inputs assembled_rows(const isa::Target& target, test::RegisterCounts registers);

// Two CUs with small caches and short latencies, so that a few thousand cycles go far.
sim::Device tiny_device(const isa::Target& target);

// Whether text with paths in it could name a file beyond the target's own folder, in TOML's escapes or plainly.
bool may_leave_folder(std::string_view text);

}  // namespace gcnsim::fuzz
