#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "frontend/runtime/box.h"
#include "frontend/runtime/runtime.h"

// Copies and fills. Each moves its bytes at once, and returns what the device would take for that.
namespace gcnsim::frontend {

// One side of a transfer: a box within a buffer, or else within the host's own memory.
struct TransferSide {
  Box box;
  std::shared_ptr<DeviceBuffer> buffer;
  std::byte* host = nullptr;

  bool is_on_host() const { return buffer == nullptr || buffer->is_on_host(); }
};

// The two boxes have the same shape.
Occupation copy_box(const Runtime& runtime, const TransferSide& from, const TransferSide& to);
// Each row's length is a multiple of the pattern's.
Occupation fill_box(const Runtime& runtime, const TransferSide& to, std::string_view pattern);

}  // namespace gcnsim::frontend
