#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "frontend/runtime/agenda.h"
#include "frontend/runtime/byte_ranges.h"
#include "frontend/runtime/session/session.h"

// The API-neutral runtime behind a program's calls. The caller must hold the ApiLock.
namespace gcnsim::frontend {

// How a queue's launches share the device with those of others.
struct Share {
  bool may_overlap = false;
  sim::Priority priority = sim::Priority::kNormal;
  std::vector<int> cus;  // in ascending order; none means all
};

// The GPU that a program sees. Its memory, L2 and clock last from one launch to the next.
class Runtime {
 public:
  using Warn = std::function<void(std::string_view warning)>;

  // The device is the user's, or else the one named here. Throws InputError if the session's settings are bad.
  explicit Runtime(std::string_view usual_device = kDefaultDevice)
      : session_(SessionOptions::from_environment(), usual_device) {}

  const SessionSettings& settings() const { return session_.settings(); }
  const sim::Device& hardware() const { return gpu_.device(); }
  std::uint64_t memory_bytes() const { return static_cast<std::uint64_t>(hardware().dram_mib) << 20; }
  std::size_t max_group_items() const { return static_cast<std::size_t>(hardware().cu_group_waves) * isa::kLanes; }
  std::uint64_t free_bytes() const { return memory_bytes() - allocated_bytes_; }

  // Readies a launch, for the agenda to run. Throws Fault if its check does.
  Occupation launch(LaunchRecord record, Warn warn, const Share& share);
  // A program's code stays on the device, and so in L2, from its first load or launch until it is unloaded.
  isa::Address load(const Executable& program, const CodeObject& object);
  void unload(const Executable& program);

  Agenda& agenda() { return agenda_; }
  Occupation over_host_link(std::size_t bytes, Occupation::Engine direction) const;
  // The kernel with which a driver copies or fills a buffer.
  Occupation within_dram(std::size_t bytes_read, std::size_t bytes_written) const;

 protected:
  Session& session() { return session_; }
  isa::AddressSpace& memory() { return gpu_.memory(); }

 private:
  friend class DeviceBuffer;
  friend class ProgramLaunch;

  Session session_;
  sim::Gpu gpu_{session_.settings().device.device};
  std::map<const Executable*, std::map<const CodeObject*, isa::Address>> loaded_;
  std::map<isa::Address, DeviceBuffer*> buffers_;
  std::uint64_t allocated_bytes_ = 0;
  std::uint64_t buffers_made_ = 0;
  Agenda agenda_{gpu_};
};

// A program's allocation in device memory, which the destructor frees.
class DeviceBuffer {
 public:
  struct Storage {
    std::byte* host = nullptr;      // if set, kernels work on this memory itself
    bool has_host_address = false;  // one pointer serves both sides, and the device's memory is not used up
    bool is_on_host = false;        // kernels reach it over the host link
  };

  // Throws InputError if the device is full.
  DeviceBuffer(Runtime& runtime, std::size_t size, const Storage& storage);
  // A variable of a loaded code object, which the destructor leaves alone.
  DeviceBuffer(Runtime& runtime, isa::Address code, const DeviceVariable& variable);
  ~DeviceBuffer();
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  const std::string& name() const { return name_; }
  isa::Address address() const { return address_; }
  std::size_t size() const { return size_; }
  bool is_on_host() const { return storage_.is_on_host; }
  // A range of the buffer's bytes. Accessing it commits host memory for it.
  std::span<std::byte> bytes(std::size_t offset, std::size_t count) const;
  // The bytes that may lack a sampled launch's results.
  ByteRanges& incomplete() { return incomplete_; }

 private:
  Runtime& runtime_;
  std::string name_;
  std::size_t size_;
  isa::Address address_ = 0;
  Storage storage_;
  bool is_variable_ = false;
  ByteRanges incomplete_;
};

}  // namespace gcnsim::frontend
