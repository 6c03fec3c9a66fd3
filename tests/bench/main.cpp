// Measures the simulator's speed, and what sampling costs in accuracy.
// Usage: gcnsim-bench [SECTION...] [WORKLOAD...]; all of either if none is named.
#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <vector>

#include "tests/bench/sections.h"
#include "tools/cli/exit_status.h"

namespace gcnsim::tools {
namespace {

struct Section {
  std::string_view name;
  std::string (*run)(WorkloadNames);
};

constexpr auto kSections = std::to_array<Section>({{"speed", bench_speed},
                                                   {"threads", bench_threads},
                                                   {"start-up", bench_start_up},
                                                   {"oclgrind", bench_oclgrind},
                                                   {"scaling", bench_scaling},
                                                   {"study", bench_study},
                                                   {"full-size", bench_full_size},
                                                   {"sampling", bench_sampling}});

std::vector<std::string> all_workloads() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(GCNSIM_WORKLOADS)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

void run_sections(const std::vector<std::string>& words) {
  std::vector<Section> sections;
  std::vector<std::string> workloads;
  for (const std::string& word : words) {
    if (const auto* section = std::ranges::find(kSections, word, &Section::name); section != kSections.end()) {
      sections.push_back(*section);
    } else {
      workloads.push_back(word);
    }
  }
  if (sections.empty()) sections.assign(kSections.begin(), kSections.end());
  if (workloads.empty()) workloads = all_workloads();
  for (const Section& section : sections) std::cout << section.run(workloads) << '\n' << std::flush;
}

}  // namespace
}  // namespace gcnsim::tools

int main(int argc, char** argv) {
  return gcnsim::tools::exit_status_of("gcnsim-bench", [&] { gcnsim::tools::run_sections({argv + 1, argv + argc}); });
}
