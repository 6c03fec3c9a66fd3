// Prints a reference page for docs/, from the declarations that the simulator itself is built from.
#include <fmt/format.h>

#include <string>
#include <string_view>

#include "sim/device/device.h"
#include "sim/launch/statistics.h"
#include "tools/results/documents.h"

namespace gcnsim::tools {
namespace {

// In a Markdown table, as in "s_*_saveexec", a star would start emphasis.
std::string escaped(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    if (letter == '*' || letter == '|') cell += '\\';
    cell += letter;
  }
  return cell;
}

void print_parameters() {
  fmt::print(R"(# Device parameters

<!-- `tools/dev docs` writes this page from sim/device/parameters.def and choices.def. -->

Each key serves in `--set KEY=VALUE`, in a [device file](devices.md) and in a study. `gcnsim devices NAME` prints a
card's values with their sources.

## Choices

[Policies](../guide/policies.md) says what these are for.
)");
  for (const sim::Choice& choice : sim::choices()) {
    fmt::print("\n| `{}` | {} |\n|---|---|\n", choice.key, escaped(choice.meaning));
    for (const auto& [name, meaning] : choice.alternatives()) fmt::print("| `{}` | {} |\n", name, escaped(meaning));
  }
  fmt::print(R"(
## Numbers

Latencies run from issue to use, with nothing else in flight.

| Key | Meaning | Unit | Range |
|---|---|---|---|
)");
  for (const sim::Parameter& parameter : sim::parameters()) {
    fmt::print("| `{}` | {} | {} | {} to {} |\n", parameter.key, escaped(parameter.meaning), parameter.unit,
               parameter.least, parameter.most);
  }
}

void print_counters() {
  fmt::print(R"(# Counters and stall reasons

<!-- `tools/dev docs` writes this page from sim/device/counters.def and statistics.cpp. -->

## Stall reasons

Each cycle of a wave's life has one reason, so the keys of `stalls` in [the JSON](commands.md#json) sum to `wave_cycles`.

| Key | In tables | The wave is |
|---|---|---|
)");
  for (const sim::StallReason& reason : sim::stall_reasons()) {
    fmt::print("| `{}` | {} | {} |\n", reason.key, reason.label, escaped(reason.meaning));
  }
  fmt::print(R"(
## Counters

These are the keys of `counters`, summed over the device. `gcnsim run --counters` lists them with their values.

| Key | Meaning | Unit |
|---|---|---|
)");
  for (const sim::Counter& counter : sim::counters()) {
    fmt::print("| `{}` | {} | {} |\n", counter.key, escaped(counter.meaning), counter.unit);
  }
}

void print_fields() {
  fmt::print(R"(# The fields of a result

<!-- `tools/dev docs` writes this page from tools/results/fields.cpp. -->

Each field is a key of the JSON and a column of a results file, where nested keys are joined with dots. A unit of 1 marks a
ratio, an index, or a yes or no.
)");
  for (const FieldGroup& group : field_groups()) {
    fmt::print("\n## {}\n\n| Key | Meaning | Unit |\n|---|---|---|\n", group.title);
    for (const auto& [key, unit, meaning] : group.fields) fmt::print("| `{}` | {} | {} |\n", key, meaning, unit);
  }
}

}  // namespace
}  // namespace gcnsim::tools

int main(int argc, char** argv) {
  const std::string_view page = argc == 2 ? argv[1] : "";
  if (page == "parameters") {
    gcnsim::tools::print_parameters();
  } else if (page == "counters") {
    gcnsim::tools::print_counters();
  } else if (page == "fields") {
    gcnsim::tools::print_fields();
  } else {
    fmt::print(stderr, "Usage: gcnsim-reference parameters|counters|fields\n");
    return 2;
  }
  return 0;
}
