#pragma once

#include <functional>
#include <string>

#include "frontend/device/device_file.h"
#include "frontend/launch/run_result.h"
#include "tools/analysis/diagnosis.h"
#include "tools/analysis/listing.h"
#include "tools/analysis/profile.h"
#include "tools/analysis/residency.h"
#include "tools/experiment/sweep.h"

// Results as text for a terminal. Each is whole lines.
namespace gcnsim::tools {

std::string sweep_text(const Sweep& sweep);

// The verdict, and the figures behind it. A profile adds the hottest source lines.
std::string run_text(const frontend::RunResult& run, const Profile* profile, const Experiments& experiments);
std::string what_if_text(const std::vector<WhatIf>& outcomes);
std::string counters_text(const frontend::RunResult& run);

std::string residency_text(const Residency& residency);

// Registers, scratch, and the code's size against the instruction cache.
std::string code_summary_text(const Listing& listing, const sim::Device& device);
// What a view adds to each instruction of a listing, given its offset.
struct Annotations {
  std::string heading = " (live registers; * marks a peak)";
  std::function<std::string(std::uint32_t)> columns = [](std::uint32_t) { return std::string(); };
  std::function<std::string(std::uint32_t)> remark = [](std::uint32_t) { return std::string(); };
};
// Reads the kernel's source files, where they still exist, to quote them.
std::string annotated_code_text(const Listing& listing, const Annotations& annotations = {});
// One instruction a line, with the padding between functions, so that it assembles to the same bytes.
std::string plain_code_text(const Listing& listing);

std::string devices_text(const std::vector<frontend::DeviceFile>& devices);

}  // namespace gcnsim::tools
