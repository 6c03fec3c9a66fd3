#include "frontend/runtime/transfer.h"

#include <algorithm>
#include <cstring>

namespace gcnsim::frontend {

namespace {

// Each row is touched on its own, so that the gaps between rows take no host memory.
std::byte* row_of(const TransferSide& side, std::size_t row) {
  const std::size_t start = side.box.row_start(row);
  return side.buffer != nullptr ? side.buffer->bytes(start, side.box.row_bytes()).data() : side.host + start;
}

bool is_row_incomplete(const TransferSide& side, std::size_t row) {
  return side.buffer != nullptr && side.buffer->incomplete().meets(side.box.row_start(row), side.box.row_bytes());
}

void mark_row(const TransferSide& side, std::size_t row, bool is_incomplete) {
  if (side.buffer == nullptr) return;
  ByteRanges& ranges = side.buffer->incomplete();
  const std::size_t start = side.box.row_start(row);
  is_incomplete ? ranges.insert(start, side.box.row_bytes()) : ranges.erase(start, side.box.row_bytes());
}

}  // namespace

Occupation copy_box(const Runtime& runtime, const TransferSide& from, const TransferSide& to) {
  for (std::size_t row = 0; row < from.box.rows(); ++row) {
    // The two sides may be the same bytes, where a buffer uses the host's memory.
    std::memmove(row_of(to, row), row_of(from, row), from.box.row_bytes());
    mark_row(to, row, is_row_incomplete(from, row));
  }
  const std::size_t bytes = from.box.bytes();
  if (from.is_on_host() != to.is_on_host())
    return runtime.over_host_link(bytes,
                                  from.is_on_host() ? Occupation::Engine::kToDevice : Occupation::Engine::kToHost);
  return from.is_on_host() ? Occupation() : runtime.within_dram(bytes, bytes);
}

Occupation fill_box(const Runtime& runtime, const TransferSide& to, std::string_view pattern) {
  const std::size_t size = to.box.row_bytes();
  for (std::size_t row = 0; row < to.box.rows(); ++row) {
    std::byte* const start = row_of(to, row);
    std::memcpy(start, pattern.data(), pattern.size());
    for (std::size_t done = pattern.size(); done < size; done *= 2)
      std::memcpy(start + done, start, std::min(done, size - done));
    mark_row(to, row, false);
  }
  return to.is_on_host() ? runtime.over_host_link(to.box.bytes(), Occupation::Engine::kToHost)
                         : runtime.within_dram(0, to.box.bytes());
}

}  // namespace gcnsim::frontend
