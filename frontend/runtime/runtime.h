#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string_view>

#include "frontend/runtime/byte_ranges.h"
#include "frontend/runtime/session/session.h"

// The API-neutral runtime behind a program's calls. The caller must hold the ApiLock.
namespace gcnsim::frontend {

// The GPU that a program sees. Its memory, L2 and clock last from one launch to the next.
class Runtime {
 public:
  using Warn = std::function<void(std::string_view warning)>;

  // Throws InputError if the session's settings are bad.
  Runtime() = default;

  const SessionSettings& settings() const { return session_.settings(); }
  const sim::Device& hardware() const { return gpu_.device(); }
  std::uint64_t memory_bytes() const { return static_cast<std::uint64_t>(hardware().dram_mib) << 20; }
  std::size_t max_group_items() const { return static_cast<std::size_t>(hardware().cu_group_waves) * isa::kLanes; }

  // Simulates a launch, writes what it prints to standard output, and returns its time in seconds. Throws Fault.
  double launch(const LaunchRecord& record, const Warn& warn);
  // Frees a program's code, which stays on the device, and so in L2, from its first launch until this call.
  void unload(const Executable& program);

  // Simulated time. Commands run one at a time on the device, and the host takes no time.
  std::uint64_t now_ns() const { return now_ns_; }
  void spend(double seconds);
  double host_link_seconds(std::size_t bytes) const;
  // The time of the kernel with which a driver copies or fills a buffer.
  double dram_seconds(std::size_t bytes_read, std::size_t bytes_written) const;

  // `attempt` runs a command if it is ready, and returns whether it did. If not, run_unblocked() tries it again.
  // Commands run as they are enqueued, so only an event that the host sets can delay one.
  void run_when_ready(std::function<bool()> attempt);
  void run_unblocked();

 private:
  friend class DeviceBuffer;

  KernelLaunch::Outcome simulate(KernelLaunch& launch, const LaunchCall& call);

  Session session_;
  sim::Gpu gpu_{session_.settings().device.device};
  std::map<const Executable*, std::map<const CodeObject*, isa::Address>> loaded_;
  std::list<std::function<bool()>> blocked_;
  std::uint64_t allocated_bytes_ = 0;
  std::uint64_t buffers_made_ = 0;
  std::uint64_t now_ns_ = 1;  // programs take zero for no time stamp
};

// A program's allocation in device memory, which the destructor frees.
class DeviceBuffer {
 public:
  // Kernels work on `host` itself, unless it is null. Throws InputError if the device is full.
  DeviceBuffer(Runtime& runtime, std::size_t size, std::byte* host);
  ~DeviceBuffer();
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  const std::string& name() const { return name_; }
  isa::Address address() const { return address_; }
  std::size_t size() const { return size_; }
  // A range of the buffer's bytes. Accessing it commits host memory for it.
  std::span<std::byte> bytes(std::size_t offset, std::size_t count) const;
  // The bytes that may lack a sampled launch's results.
  ByteRanges& incomplete() { return incomplete_; }

 private:
  Runtime& runtime_;
  std::string name_;
  std::size_t size_;
  isa::Address address_ = 0;
  ByteRanges incomplete_;
};

}  // namespace gcnsim::frontend
