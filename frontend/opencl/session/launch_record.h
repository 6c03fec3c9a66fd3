#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frontend/code_object/kernel.h"
#include "frontend/launch/dispatch.h"

// What the driver tells the session of a launch.
namespace gcnsim::frontend {

class Executable;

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
  const Executable* program = nullptr;
  const Kernel* kernel = nullptr;
  Grid grid;
  sim::Demand demand;
  std::vector<RecordedArgument> arguments;  // one for each of the kernel's parameters
};

}  // namespace gcnsim::frontend
