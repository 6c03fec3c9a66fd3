#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frontend/code_object/kernel.h"
#include "frontend/launch/dispatch.h"

// What the driver tells the session of a launch.
namespace gcnsim::frontend {

// A program as files, which compile to the same code wherever their folder lies.
struct ProgramFiles {
  std::map<std::string, std::string> contents;  // by path within the folder
  std::string main;                             // the one to compile; its extension gives its kind
  std::vector<std::string> includes;            // folders to search for headers, within the folder
  std::vector<std::string> build_options;       // one word each, and none of them a path
};

struct RecordedValue {
  std::string bytes;
};
struct RecordedLocal {
  std::uint64_t bytes = 0;
};
struct RecordedNull {};
struct RecordedBuffer {
  // The whole of the buffer, or of a sub-buffer's parent. Arguments that share memory give the same span.
  std::span<const std::byte> allocation;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};
using RecordedArgument = std::variant<RecordedValue, RecordedLocal, RecordedNull, RecordedBuffer>;

// All that it refers to must stay valid until the launch has ended.
struct LaunchRecord {
  std::function<ProgramFiles()> program;  // called only to capture; may throw InputError
  const Kernel* kernel = nullptr;
  Grid grid;
  sim::Demand demand;
  std::vector<RecordedArgument> arguments;  // one for each of the kernel's parameters
};

}  // namespace gcnsim::frontend
