#include "frontend/opencl/objects/buffer.h"

#include <utility>

#include "frontend/opencl/objects/device.h"

namespace gcnsim::frontend::icd {

Buffer::Buffer(Context& context, cl_mem_flags flags, std::size_t size, void* host)
    : context_(context.shared_from_this()),
      flags_(flags),
      size_(size),
      host_((flags & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<std::byte*>(host) : nullptr),
      address_(Device::get().allocate(size, host_)) {}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, std::size_t origin, std::size_t size)
    : context_(parent.context_),
      parent_(parent.shared_from_this()),
      flags_(flags),
      origin_(origin),
      size_(size),
      host_(parent.host_ != nullptr ? parent.host_ + origin : nullptr),
      address_(parent.address_ + origin) {}

Buffer::~Buffer() {
  if (parent_ == nullptr) Device::get().deallocate(address_, size_);
  for (; !destructor_callbacks_.empty(); destructor_callbacks_.pop_back())
    Runtime::get().call_back(std::move(destructor_callbacks_.back()));
}

void Buffer::require_range(std::size_t offset, std::size_t count) const {
  require(count != 0 && count <= size_ && offset <= size_ - count, CL_INVALID_VALUE);
}

std::span<std::byte> Buffer::bytes(std::size_t offset, std::size_t count) const {
  return Device::get().memory().bytes(address_ + offset, count);
}

void* Buffer::map(std::size_t offset, std::size_t count, bool for_writing) {
  return mappings_.emplace(bytes(offset, count).data(), for_writing ? count : 0)->first;
}

std::size_t Buffer::unmap(void* pointer) {
  const auto mapping = mappings_.extract(pointer);
  require(!mapping.empty(), CL_INVALID_VALUE);
  return mapping.mapped();
}

bool Buffer::is_incomplete(std::size_t offset, std::size_t count) const {
  return (parent_ != nullptr ? *parent_ : *this).incomplete_.meets(origin_ + offset, count);
}

void Buffer::set_incomplete(std::size_t offset, std::size_t count, bool incomplete) {
  ByteRanges& ranges = (parent_ != nullptr ? *parent_ : *this).incomplete_;
  incomplete ? ranges.insert(origin_ + offset, count) : ranges.erase(origin_ + offset, count);
}

}  // namespace gcnsim::frontend::icd
