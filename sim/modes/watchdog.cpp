#include "sim/modes/watchdog.h"

#include <fmt/format.h>

#include <algorithm>

namespace gcnsim::sim {

Fault watchdog_fault(const WaveSetup& setup, Cycle max_cycles, std::span<const StuckWave> waves) {
  constexpr std::size_t kWavesShown = 4;
  std::string message =
      setup.heading(waves.empty() ? nullptr : waves.front().instruction) +
      fmt::format("the kernel is still running after {} cycles; if it is not hung, raise --max-cycles", max_cycles);
  for (const StuckWave& wave : waves.first(std::min(waves.size(), kWavesShown))) {
    message += "\n  " + setup.describe(*wave.context, *wave.instruction);
  }
  if (waves.size() > kWavesShown) message += fmt::format("\n  and {} more waves", waves.size() - kWavesShown);
  return waves.empty() ? Fault(message) : Fault(message, std::nullopt, waves.front().instruction->offset);
}

}  // namespace gcnsim::sim
