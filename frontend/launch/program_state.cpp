#include "frontend/launch/program_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/arguments/npy.h"
#include "frontend/runtime/device_heap.h"
#include "frontend/runtime/input_file.h"

namespace gcnsim::frontend {

namespace {

void restore_heap(isa::AddressSpace& memory, const std::filesystem::path& file) {
  const std::string used = read_npy(file).data;
  if (used.size() > kDeviceHeapBytes)
    throw InputError(fmt::format("{} is larger than the device's heap", file.string()));
  make_device_heap(memory);
  std::ranges::copy(std::as_bytes(std::span(used)), memory.bytes(kDeviceHeap, used.size()).begin());
}

}  // namespace

isa::Address load_as_in_program(isa::AddressSpace& memory, const CodeObject& object, const Request& request) {
  const isa::Address address = request.launch.code_address;
  if (!request.launch.heap.empty()) restore_heap(memory, request.launch.heap);
  // An earlier launch of the same program has the address, and stored pointers lead to its copy.
  if (memory.buffers().contains(address)) return object.load(memory);
  if (address == 0 || !source_language(request.compile.file)) return object.load(memory, address);
  // A new build lays out its variables and functions differently, so a pointer to an old one must fault.
  memory.allocate(
      {.name = "the program's own variables and functions, which a build from source moves", .address = address});
  return object.load(memory);
}

}  // namespace gcnsim::frontend
