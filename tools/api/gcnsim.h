#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "frontend/spec/spec.h"
#include "frontend/support/note.h"
#include "isa/error.h"
#include "tools/analysis/bottleneck.h"
#include "tools/analysis/observation.h"
#include "tools/experiment/job_options.h"

// gcnsim as a library, which docs/reference/library.md describes. Any thread may call it.
namespace gcnsim {

namespace tools {
struct RunReport;
struct Sweep;
}  // namespace tools

using frontend::Assignment;
using frontend::Budget;
using frontend::CompileSpec;
using frontend::LaunchSpec;
using frontend::Note;
using frontend::RegisterLists;
using frontend::Request;
using frontend::RunSpec;
using sim::Dim3;
using sim::Mode;
using sim::Priority;
using tools::Bottleneck;

// A number, which is converted to the parameter's type, and refused if it does not fit.
Assignment argument(std::string name, double number);
template <std::integral Integer>
Assignment argument(std::string name, Integer number) {
  return {std::move(name), std::to_string(number)};
}

// The caller's own array, which must outlive the call that it is passed to. run() writes the kernel's results back to
// it unless it is const. An array of structs is passed as its bytes.
template <std::ranges::contiguous_range Array>
  requires std::ranges::borrowed_range<Array> && (!std::convertible_to<Array, std::string_view>)
Assignment argument(std::string name, Array&& array) {
  using Element = std::ranges::range_value_t<Array>;
  static_assert(std::is_trivially_copyable_v<Element>);
  const std::span elements(array);
  const std::string bits = std::to_string(8 * sizeof(Element));
  const char* kind = std::is_floating_point_v<Element> ? "f" : std::is_signed_v<Element> ? "i" : "u";
  const std::string type = std::is_arithmetic_v<Element> ? kind + bits : "u8";
  const std::size_t length = std::is_arithmetic_v<Element> ? elements.size() : elements.size_bytes();
  Assignment assignment{std::move(name), type + '[' + std::to_string(length) + ']', {}, std::as_bytes(elements)};
  if constexpr (!std::is_const_v<typename decltype(elements)::element_type>)
    assignment.output = std::as_writable_bytes(elements);
  return assignment;
}

struct Options {
  tools::JobOptions host;          // threads and progress
  std::vector<Assignment> dumps;   // buffers to save, each to the .npy file that is its value
  bool what_if = false;            // for run(): also measure what lifting each limit would gain
  tools::Observation observation;  // for run(): what the command line's views need
};

// The members have the names and meanings of the JSON's keys.
struct Result {
  std::string kernel;
  std::string device;
  Mode mode = Mode::kTimed;
  int vgprs = 0;
  int agprs = 0;
  int sgprs = 0;
  int lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;
  int waves_per_cu = 0;
  std::int64_t cycles = 0;
  double seconds = 0;
  std::optional<Bottleneck> bottleneck;  // absent in functional mode
  std::map<std::string, std::uint64_t> counters;
  std::map<std::string, double> what_if;  // the speed-up of each idealisation that was measured
  std::string attribute;                  // to paste before the kernel to get this binary
  std::string output_hash;
  std::string printed_text;
  std::vector<Note> notes;
  std::vector<Result> launches;    // with RunSpec::with, each launch's own result; `cycles` and `seconds` are of all
  std::optional<double> slowdown;  // of one of those, if it can run alone
  std::shared_ptr<const tools::RunReport> report;  // for gcnsim's own views; null in a sweep
};

struct SweepResult {
  struct Point {
    Budget budget;
    std::optional<int> reserve_vgprs;
    std::optional<Result> result;
    std::string failure;  // why there is no result
  };

  std::vector<Point> points;  // the first is the compiler's own choice, and always has a result
  Point best;                 // the fastest of them
  // What to run: the compiler's own choice, unless something is faster by more than the model's error.
  Result advice;
  Dim3 advised_local{};
  std::shared_ptr<const tools::Sweep> report;  // for gcnsim's own views
};

// Adds a plug-in's policies, parameters and counters to the process. Throws InputError.
void load_plugin(const std::filesystem::path& file);

// Both throw InputError for bad input, and Fault if the kernel faults or hangs.
Result run(const Request& request, const Options& options = {});
// Runs the compiler's own choice and every combination of the lists, or without them each occupancy step of the device.
// It leaves the caller's arrays as they were.
SweepResult sweep(const Request& request, const RegisterLists& registers = {}, const Options& options = {});

}  // namespace gcnsim
