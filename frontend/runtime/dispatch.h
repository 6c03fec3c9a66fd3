#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/code_object/code_object.h"
#include "frontend/runtime/hostcall.h"
#include "sim/launch/launch.h"

namespace gcnsim::frontend {

inline constexpr std::uint32_t kPrintfBufferBytes = 1 << 20;
// What LLVM assumes of a stack whose depth it cannot bound.
inline constexpr std::uint32_t kDynamicStackBytes = 16384;

struct Grid {
  sim::Dim3 global{1, 1, 1};
  sim::Dim3 local{1, 1, 1};
  std::array<std::uint64_t, 3> offset{};
  int dimensions = 1;
};

// Does a GPU runtime's part in a launch: puts the kernarg segment with its hidden arguments, the dispatch
// packet and the queue in device memory, and keeps them there while it lives.
class Dispatch {
 public:
  // The object is loaded at `base`, and must outlive this. `kernarg` holds the explicit arguments.
  Dispatch(isa::AddressSpace& memory, const CodeObject& object, isa::Address base, const Kernel& kernel,
           const Grid& grid, const sim::Demand& demand, std::string kernarg, bool is_cooperative);
  ~Dispatch();
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;

  const sim::Launch& launch() const { return launch_; }
  // Its first dword counts the bytes of records after the 8-byte header. Zero if the kernel does not print.
  isa::Address printf_buffer() const { return printf_buffer_; }
  bool may_print() const { return printf_buffer_ != 0 || hostcalls_; }
  // The text printed since the last call. `object` must be the one given to the constructor. Throws Fault.
  std::string take_printed_text(const CodeObject& object, Hostcalls::Waves others = Hostcalls::Waves::kEnded);

 private:
  isa::Address place(std::string name, const std::string& contents, std::uint64_t bytes, isa::Contents kind);
  std::uint64_t hidden_value(std::string_view kind, const Kernel& kernel, const Grid& grid, bool prints);
  isa::Address place_grid_info();

  isa::AddressSpace& memory_;
  std::vector<isa::Address> buffers_;
  isa::Address printf_buffer_ = 0;
  std::optional<Hostcalls> hostcalls_;
  sim::Launch launch_;
};

}  // namespace gcnsim::frontend
