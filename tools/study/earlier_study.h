#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/results/provenance.h"
#include "tools/study/study.h"

namespace gcnsim::tools {

// A finished study that another extends, by adding values to its axes.
struct EarlierStudy {
  std::string fingerprint;
  std::vector<std::uint64_t> points;  // for each of its own, the index in the other
};

// Nothing unless `study`, cut down to the values that `found` had, would give exactly those results today.
std::optional<EarlierStudy> find_earlier_study(const Study& study, const Provenance& found);

}  // namespace gcnsim::tools
