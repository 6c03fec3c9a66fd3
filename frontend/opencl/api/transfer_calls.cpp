#include <bit>
#include <span>

#include "frontend/opencl/api/entry.h"
#include "frontend/opencl/objects/buffer.h"
#include "frontend/opencl/objects/device.h"
#include "frontend/runtime/transfer.h"

namespace gcnsim::frontend::icd {

namespace {

// A box within one of the queue's buffers.
struct DeviceSide {
  DeviceSide(const Queue& queue, Buffer& whole, const Box& part) : buffer(queue.share(whole)), box(part) {
    whole.require_range(0, box.end());
  }
  TransferSide in_allocation() const { return {box.moved_by(buffer->origin()), buffer->allocation()}; }

  std::shared_ptr<Buffer> buffer;
  Box box;
};

TransferSide host_side(const void* pointer, const Box& box) {
  require(pointer != nullptr, CL_INVALID_VALUE);
  return {.box = box, .host = static_cast<std::byte*>(const_cast<void*>(pointer))};
}

void require_host_may_read(const Buffer& buffer) {
  require((buffer.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
}

void require_host_may_write(const Buffer& buffer) {
  require((buffer.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
}

Command transfer_command(cl_command_type type, cl_bool blocking, const TransferSide& from, const TransferSide& to) {
  return {type, [=] { return copy_box(Device::get(), from, to); }, blocking != CL_FALSE};
}

Command read_command(cl_command_type type, cl_bool blocking, const DeviceSide& from, void* host, const Box& box) {
  const TransferSide to = host_side(host, box);
  require_host_may_read(*from.buffer);
  return transfer_command(type, blocking, from.in_allocation(), to);
}

Command write_command(cl_command_type type, cl_bool blocking, const DeviceSide& to, const void* host, const Box& box) {
  const TransferSide from = host_side(host, box);
  require_host_may_write(*to.buffer);
  return transfer_command(type, blocking, from, to.in_allocation());
}

Command copy_command(cl_command_type type, const DeviceSide& from, const DeviceSide& to) {
  require(from.buffer != to.buffer || type == CL_COMMAND_COPY_BUFFER || from.box.shares_a_pitch_with(to.box),
          CL_INVALID_VALUE);
  require(!from.box.moved_by(from.buffer->address()).overlaps(to.box.moved_by(to.buffer->address())),
          CL_MEM_COPY_OVERLAP);
  return transfer_command(type, CL_FALSE, from.in_allocation(), to.in_allocation());
}

Command read_buffer(Queue& queue, Buffer& buffer, cl_bool blocking, std::size_t offset, std::size_t size, void* host) {
  return read_command(CL_COMMAND_READ_BUFFER, blocking, {queue, buffer, {offset, size}}, host, {0, size});
}

Command write_buffer(Queue& queue, Buffer& buffer, cl_bool blocking, std::size_t offset, std::size_t size,
                     const void* host) {
  return write_command(CL_COMMAND_WRITE_BUFFER, blocking, {queue, buffer, {offset, size}}, host, {0, size});
}

Command copy_buffer(Queue& queue, Buffer& from, Buffer& to, std::size_t from_offset, std::size_t to_offset,
                    std::size_t size) {
  return copy_command(CL_COMMAND_COPY_BUFFER, {queue, from, {from_offset, size}}, {queue, to, {to_offset, size}});
}

Command read_buffer_rect(Queue& queue, Buffer& buffer, cl_bool blocking, const std::size_t* origin,
                         const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                         std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch,
                         void* host) {
  return read_command(CL_COMMAND_READ_BUFFER_RECT, blocking, {queue, buffer, {origin, region, row_pitch, slice_pitch}},
                      host, {host_origin, region, host_row_pitch, host_slice_pitch});
}

Command write_buffer_rect(Queue& queue, Buffer& buffer, cl_bool blocking, const std::size_t* origin,
                          const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                          std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch,
                          const void* host) {
  return write_command(CL_COMMAND_WRITE_BUFFER_RECT, blocking,
                       {queue, buffer, {origin, region, row_pitch, slice_pitch}}, host,
                       {host_origin, region, host_row_pitch, host_slice_pitch});
}

Command copy_buffer_rect(Queue& queue, Buffer& from, Buffer& to, const std::size_t* from_origin,
                         const std::size_t* to_origin, const std::size_t* region, std::size_t from_row_pitch,
                         std::size_t from_slice_pitch, std::size_t to_row_pitch, std::size_t to_slice_pitch) {
  return copy_command(CL_COMMAND_COPY_BUFFER_RECT,
                      {queue, from, {from_origin, region, from_row_pitch, from_slice_pitch}},
                      {queue, to, {to_origin, region, to_row_pitch, to_slice_pitch}});
}

Command fill_buffer(Queue& queue, Buffer& buffer, const void* pattern, std::size_t pattern_size, std::size_t offset,
                    std::size_t size) {
  const DeviceSide to(queue, buffer, {offset, size});
  require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16) &&
              offset % pattern_size == 0 && size % pattern_size == 0,
          CL_INVALID_VALUE);
  return {CL_COMMAND_FILL_BUFFER, [to, unit = std::string(static_cast<const char*>(pattern), pattern_size)] {
            return fill_box(Device::get(), to.in_allocation(), unit);
          }};
}

// Mapping moves nothing, but takes the time in which a card would move these bytes.
Command mapping_command(cl_command_type type, const std::shared_ptr<Buffer>& buffer, std::size_t bytes,
                        cl_bool blocking) {
  return {type,
          [type, buffer, bytes] {
            using enum Occupation::Engine;
            return Device::get().over_host_link(bytes, type == CL_COMMAND_MAP_BUFFER ? kToHost : kToDevice);
          },
          blocking != CL_FALSE};
}

void* map_buffer(Queue& queue, Buffer& buffer, cl_bool blocking, cl_map_flags flags, std::size_t offset,
                 std::size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const auto shared = queue.share(buffer);
  buffer.require_range(offset, size);
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0, CL_INVALID_VALUE);
  const bool writes = discards || (flags & CL_MAP_WRITE) != 0;
  if ((flags & CL_MAP_READ) != 0) require_host_may_read(buffer);
  if (writes) require_host_may_write(buffer);
  queue.enqueue(mapping_command(CL_COMMAND_MAP_BUFFER, shared, discards ? 0 : size, blocking),
                {wait_count, wait_list, event});
  // Only a map that discards the contents clears the incomplete mark: under any other, the program may keep the bytes.
  if (discards) buffer.allocation()->incomplete().erase(buffer.origin() + offset, size);
  return buffer.map(offset, size, writes);
}

void unmap_buffer(Queue& queue, Buffer& buffer, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const auto shared = queue.share(buffer);
  // Checks the wait list first, so that a call that fails leaves the mapping in place.
  events_of(queue.context(), wait_count, wait_list, CL_INVALID_EVENT_WAIT_LIST);
  queue.enqueue(mapping_command(CL_COMMAND_UNMAP_MEM_OBJECT, shared, buffer.unmap(pointer), CL_FALSE),
                {wait_count, wait_list, event});
}

// With one device, every buffer is already where it is needed.
Command migrate_buffers(Queue& queue, cl_uint count, const cl_mem* buffers, cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags kKnownFlags = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require(count > 0 && buffers != nullptr && (flags & ~kKnownFlags) == 0, CL_INVALID_VALUE);
  for (cl_mem buffer : std::span(buffers, count)) queue.share(Buffer::from(buffer));
  return {CL_COMMAND_MIGRATE_MEM_OBJECTS};
}

}  // namespace

void add_transfer_calls(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<read_buffer>;
  table.clEnqueueWriteBuffer = entry<write_buffer>;
  table.clEnqueueCopyBuffer = entry<copy_buffer>;
  table.clEnqueueReadBufferRect = entry<read_buffer_rect>;
  table.clEnqueueWriteBufferRect = entry<write_buffer_rect>;
  table.clEnqueueCopyBufferRect = entry<copy_buffer_rect>;
  table.clEnqueueFillBuffer = entry<fill_buffer>;
  table.clEnqueueMapBuffer = entry<map_buffer>;
  table.clEnqueueUnmapMemObject = entry<unmap_buffer>;
  table.clEnqueueMigrateMemObjects = entry<migrate_buffers>;
}

}  // namespace gcnsim::frontend::icd
