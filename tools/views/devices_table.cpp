#include <fmt/core.h>

#include "tools/text/text.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {

std::string devices_text(const std::vector<frontend::DeviceFile>& devices) {
  using enum Table::Align;
  Table table({{"name"},
               {"chip"},
               {"target"},
               {"CUs", kRight},
               {"MHz", kRight},
               {"GB/s", kRight},
               {"description"},
               {"checked against"}});
  for (const frontend::DeviceFile& file : devices) {
    const sim::Device& device = file.device;
    table.add({device.name, file.chip, std::string(device.target->name), std::to_string(device.cus),
               fmt::format("{:.0f}", device.clock_mhz), fmt::format("{:.0f}", device.dram_gb_per_s),
               file.description + (device.name == frontend::kDefaultDevice ? " (default)" : ""),
               file.checked_against.empty() ? "no timings" : file.checked_against});
  }
  return table.text();
}

}  // namespace gcnsim::tools
