#pragma once

#include <cstdint>

namespace gcnsim::isa {

// In the numbering of the MODE register.
enum class Rounding : std::uint8_t { kNearestEven, kUp, kDown, kTowardZero };
enum class Denormals : std::uint8_t { kFlush, kKeepInputs, kKeepOutputs, kKeep };

struct FloatMode {
  Rounding rounding = Rounding::kNearestEven;
  Denormals denormals = Denormals::kKeep;

  bool operator==(const FloatMode&) const = default;
};

// Sets the host's rounding and flushing modes for simulated instructions, so that neither needs emulating, and restores
// the thread's own mode on destruction. While one exists, other code must not use floats.
class HostFloatMode {
 public:
  HostFloatMode();
  ~HostFloatMode();
  HostFloatMode(const HostFloatMode&) = delete;
  HostFloatMode& operator=(const HostFloatMode&) = delete;

  // The thread's own register, for tests that it is restored.
  static std::uint32_t control_word();

  // Only a path that flushes_denormals() may ask for anything but kKeep.
  void use(FloatMode mode) {
    if (mode != current_) [[unlikely]]
      switch_to(mode);
  }

 private:
  // Out of line, so that the compiler moves no arithmetic across it.
  [[gnu::noinline]] void switch_to(FloatMode mode);

  std::uint32_t saved_;
  FloatMode current_;
};

}  // namespace gcnsim::isa
