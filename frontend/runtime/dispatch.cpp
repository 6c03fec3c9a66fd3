#include "frontend/runtime/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "frontend/runtime/device_heap.h"
#include "frontend/runtime/printf_buffer.h"
#include "frontend/support/binary.h"

namespace gcnsim::frontend {

namespace {

// hsa_kernel_dispatch_packet_t, from the HSA runtime specification.
struct DispatchPacket {
  std::uint16_t header = 2;  // a kernel dispatch
  std::uint16_t dimensions;
  std::array<std::uint16_t, 4> local;
  sim::Dim3 global;
  std::uint32_t scratch_bytes;
  std::uint32_t lds_bytes;
  isa::Address descriptor;
  isa::Address kernarg;
  std::array<std::uint64_t, 2> unused;
};
static_assert(sizeof(DispatchPacket) == 64);

// amd_queue_t, of which code before gfx9 reads the apertures.
struct Queue {
  std::array<std::uint32_t, 16> before;
  std::uint32_t shared_aperture = isa::kSharedAperture >> 32;
  std::uint32_t private_aperture = isa::kPrivateAperture >> 32;
  std::array<std::uint32_t, 46> after;
};

// The device library's mg_info, which describes a cooperative launch as the only one of several devices' grids.
struct GridInfo {
  isa::Address all_grids_barrier = 0;
  std::uint32_t rank = 0;
  std::uint32_t grids = 1;
  std::uint64_t items_before = 0;
  std::uint64_t items = 0;
  std::uint64_t barrier = 0;  // for chips without global wave sync
  std::uint64_t groups = 0;
  std::uint64_t all_grids_barrier_state = 0;
};

// Finds a source line for code that has none, such as a loop's last branch, which the compiler merged or generated. It
// takes the line of the nearest code in the same function, preferring earlier code.
std::optional<SourceLine> line_near(const CodeObject& object, std::uint32_t code_offset) {
  const std::span<const Function> functions = object.functions();
  const auto after = std::ranges::upper_bound(functions, code_offset, {}, &Function::offset);
  const std::int64_t begin = after == functions.begin() ? 0 : std::prev(after)->offset;
  const std::int64_t end = after == functions.end() ? object.program()->code_bytes() : after->offset;
  std::optional<SourceLine> line;
  for (std::int64_t at = code_offset; !line && at >= begin; at -= 4) line = object.source_line(at);
  for (std::int64_t at = code_offset; !line && at < end; at += 4) line = object.source_line(at);
  return line;
}

// OpenCL C forbids recursion, so the compiler builds it without asking for a stack.
bool has_unbounded_stack(const CodeObject& object, const Kernel& kernel) {
  if (kernel.dynamic_stack) return true;
  const bool may_call = kernel.scratch_bytes != 0 && object.functions().size() > object.kernels().size();
  return may_call && object.reach(kernel).recurses;
}

sim::KernelNames names_of(const CodeObject& object, const Kernel& kernel) {
  return {kernel.name, [&object](std::uint32_t code_offset) {
            const std::optional<SourceLine> line = line_near(object, code_offset);
            return line ? fmt::format("{}:{}", line->file, line->line) : std::string();
          }};
}

}  // namespace

Dispatch::Dispatch(isa::AddressSpace& memory, const CodeObject& object, isa::Address base, const Kernel& kernel,
                   const Grid& grid, const sim::Demand& demand, std::string kernarg, bool is_cooperative)
    : memory_(memory),
      launch_{.program = object.program(),
              .code_base = base + object.program_address(),
              .entry_offset = kernel.start_offset(),
              .settings = kernel.settings,
              .vgprs = demand.vgprs,
              .names_agprs = kernel.agprs != 0,
              .sgprs = demand.sgprs,
              .lds_bytes = demand.lds_bytes,
              .scratch_bytes = kernel.scratch_bytes + (kernel.dynamic_stack ? kDynamicStackBytes : 0),
              .has_stack = has_unbounded_stack(object, kernel),
              .global = grid.global,
              .local = grid.local,
              .names = names_of(object, kernel),
              .is_cooperative = is_cooperative,
              .sgprs_needed = object.reach(kernel).sgprs_needed} {
  launch_.queue = place("the queue", bytes_of(Queue{}), sizeof(Queue), isa::Contents::kReadOnly);

  kernarg.resize(kernel.kernarg_bytes);
  for (const HiddenArgument& hidden : kernel.hidden_arguments) {
    const std::uint64_t value = hidden_value(hidden.kind, kernel, grid, !object.printf_formats().empty());
    std::memcpy(kernarg.data() + hidden.offset, &value, std::min<std::size_t>(hidden.bytes, sizeof value));
  }
  // The compiler widens scalar loads past the last argument, and may read hidden ones that it does not list.
  constexpr std::size_t kKernargSlackBytes = 256;
  launch_.kernarg =
      place("the kernel's arguments", kernarg, kernarg.size() + kKernargSlackBytes, isa::Contents::kWritable);

  DispatchPacket packet{.dimensions = static_cast<std::uint16_t>(grid.dimensions),
                        .global = grid.global,
                        .scratch_bytes = launch_.scratch_bytes,
                        .lds_bytes = static_cast<std::uint32_t>(demand.lds_bytes),
                        .descriptor = base + kernel.descriptor_address,
                        .kernarg = launch_.kernarg};
  std::ranges::copy(grid.local, packet.local.begin());
  launch_.dispatch_packet = place("the dispatch packet", bytes_of(packet), sizeof packet, isa::Contents::kReadOnly);
}

Dispatch::~Dispatch() {
  for (const isa::Address buffer : buffers_) memory_.release(buffer);
}

std::string Dispatch::take_printed_text(const CodeObject& object, Hostcalls::Waves others) {
  std::string text = hostcalls_ ? hostcalls_->take_printed_text(others) : "";
  if (printf_buffer_ == 0) return text;
  const std::span<std::byte> buffer = memory_.bytes(printf_buffer_, kPrintfBufferBytes);
  text += decode_printf_buffer(buffer, object.printf_formats());
  std::ranges::fill(buffer.first<sizeof(std::uint32_t)>(), std::byte{});
  return text;
}

isa::Address Dispatch::place(std::string name, const std::string& contents, std::uint64_t bytes, isa::Contents kind) {
  const isa::Address address = buffers_.emplace_back(
      memory_.allocate({.name = std::move(name), .bytes = bytes, .contents = kind, .is_internal = true}));
  std::ranges::copy(std::as_bytes(std::span(contents)), memory_.bytes(address, contents.size()).begin());
  return address;
}

isa::Address Dispatch::place_grid_info() {
  const isa::Address address = place("the cooperative grid's record", {}, sizeof(GridInfo), isa::Contents::kWritable);
  const GridInfo info{.all_grids_barrier = address + offsetof(GridInfo, all_grids_barrier_state),
                      .items = std::uint64_t{launch_.global[0]} * launch_.global[1] * launch_.global[2],
                      .groups = launch_.group_count()};
  std::memcpy(memory_.bytes(address, sizeof info).data(), &info, sizeof info);
  return address;
}

std::uint64_t Dispatch::hidden_value(std::string_view kind, const Kernel& kernel, const Grid& grid, bool prints) {
  if (kind.ends_with("_x") || kind.ends_with("_y") || kind.ends_with("_z")) {
    const int axis = kind.back() - 'x';
    kind.remove_suffix(2);
    // The device library adds a partial last group to the count itself.
    if (kind == "hidden_block_count") return grid.global[axis] / grid.local[axis];
    if (kind == "hidden_remainder") return grid.global[axis] % grid.local[axis];
    if (kind == "hidden_group_size") return grid.local[axis];
    return kind == "hidden_global_offset" ? grid.offset[axis] : 0;
  }
  if (kind == "hidden_grid_dims") return grid.dimensions;
  if (kind == "hidden_dynamic_lds_size") return launch_.lds_bytes - kernel.lds_bytes;
  if (kind == "hidden_shared_base") return isa::kSharedAperture >> 32;
  if (kind == "hidden_private_base") return isa::kPrivateAperture >> 32;
  if (kind == "hidden_queue_ptr") return launch_.queue;
  if (kind == "hidden_printf_buffer" && prints) {
    const std::array<std::uint32_t, 2> used_and_room{0, kPrintfBufferBytes - 8};
    printf_buffer_ = place("the printf buffer", bytes_of(used_and_room), kPrintfBufferBytes, isa::Contents::kWritable);
    return printf_buffer_;
  }
  if (kind == "hidden_hostcall_buffer") {
    launch_.host = &hostcalls_.emplace(memory_, kernel.name);
    return Hostcalls::kBuffer;
  }
  if (kind == "hidden_heap_v1") {
    make_device_heap(memory_);
    return kDeviceHeap;
  }
  if (kind == "hidden_multigrid_sync_arg" && launch_.is_cooperative) return place_grid_info();
  return 0;
}

}  // namespace gcnsim::frontend
