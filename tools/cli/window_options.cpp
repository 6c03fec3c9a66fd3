#include "tools/cli/window_options.h"

#include <fmt/core.h>

#include <set>

#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::tools {
namespace {

void read_start(std::string_view text, Window& window) {
  if (text.ends_with('%')) {
    const std::optional<double> share = frontend::parse_number<double>(text.substr(0, text.size() - 1));
    if (share >= 0.0 && share < 100.0) {
      window.start_share = *share / 100;
      return;
    }
  } else if (const std::optional<sim::Cycle> cycle = frontend::parse_number<sim::Cycle>(text); cycle && *cycle >= 0) {
    window.start = *cycle;
    return;
  }
  throw InputError(fmt::format("--from needs a cycle, or a share of the launch below 100%, not '{}'", text));
}

std::vector<int> read_cus(std::string_view text) {
  std::set<int> cus;
  for (const std::string_view piece : frontend::split(text, ",")) {
    const std::optional<int> cu = frontend::parse_number<int>(piece);
    if (!cu) throw InputError(fmt::format("--cu needs numbers of compute units, such as 0,1,4, not '{}'", text));
    cus.insert(*cu);
  }
  return {cus.begin(), cus.end()};
}

}  // namespace

OptionGroup window_options() {
  return {"Window of a timeline, trace or report",
          {{"from", "CYCLE",
            "Its first cycle (default: 0), or a share of the launch such as 50%, which costs a second run"},
           {"cycles", "N", "Its length"},
           {"cu", "N[,N...]", "Its compute units (default: 0)"}}};
}

Window read_window(const Arguments& arguments, Window window) {
  if (const std::optional<std::string> start = arguments.value("from")) read_start(*start, window);
  if (const std::optional<int> cycles = arguments.count("cycles", 1)) window.cycles = *cycles;
  if (const std::optional<std::string> cus = arguments.value("cu")) window.cus = read_cus(*cus);
  return window;
}

}  // namespace gcnsim::tools
