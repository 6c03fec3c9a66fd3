#include "frontend/runtime/runtime.h"

#include <fmt/core.h>

#include <bit>

#include "frontend/runtime/program_launch.h"

namespace gcnsim::frontend {

isa::Address Runtime::load(const Executable& program, const CodeObject& object) {
  isa::Address& code = loaded_[&program][&object];
  if (code == 0) code = object.load(gpu_.memory());
  return code;
}

Occupation Runtime::launch(LaunchRecord record, Warn warn, const Share& share) {
  return {.launch = std::make_shared<ProgramLaunch>(*this, std::move(record), std::move(warn), share)};
}

void Runtime::unload(const Executable& program) {
  for (const auto& [object, address] : loaded_[&program]) gpu_.memory().release(address);
  loaded_.erase(&program);
}

Occupation Runtime::over_host_link(std::size_t bytes, Occupation::Engine direction) const {
  if (bytes == 0) return {};
  return {hardware().host_link_latency_us * 1e-6 + static_cast<double>(bytes) / (hardware().host_link_gb_per_s * 1e9),
          direction};
}

Occupation Runtime::within_dram(std::size_t bytes_read, std::size_t bytes_written) const {
  const double bytes_at_peak = static_cast<double>(bytes_read) / hardware().dram_efficiency +
                               static_cast<double>(bytes_written) / hardware().dram_write_efficiency;
  return {hardware().launch_seconds(0) + bytes_at_peak / (hardware().dram_gb_per_s * 1e9),
          Occupation::Engine::kWithinDevice};
}

DeviceBuffer::DeviceBuffer(Runtime& runtime, std::size_t size, const Storage& storage)
    : runtime_(runtime), size_(size), storage_(storage) {
  if (!storage.has_host_address && size > runtime.free_bytes())
    throw InputError(fmt::format("the device has no room for {} more bytes", size));
  name_ = "buffer " + std::to_string(++runtime.buffers_made_);
  address_ =
      runtime.memory().allocate({.name = name_,
                                 .bytes = size,
                                 .address = storage.has_host_address ? std::bit_cast<isa::Address>(storage.host) : 0,
                                 .borrowed = storage.host,
                                 .is_on_host = storage.is_on_host});
  runtime.buffers_[address_] = this;
  if (!storage.has_host_address) runtime.allocated_bytes_ += size;
}

DeviceBuffer::DeviceBuffer(Runtime& runtime, isa::Address code, const DeviceVariable& variable)
    : runtime_(runtime),
      name_(variable.name),
      size_(variable.bytes),
      address_(code + variable.address),
      is_variable_(true) {}

DeviceBuffer::~DeviceBuffer() {
  if (is_variable_) return;
  runtime_.memory().release(address_);
  runtime_.buffers_.erase(address_);
  if (!storage_.has_host_address) runtime_.allocated_bytes_ -= size_;
}

std::span<std::byte> DeviceBuffer::bytes(std::size_t offset, std::size_t count) const {
  return runtime_.gpu_.memory().bytes(address_ + offset, count);
}

}  // namespace gcnsim::frontend
