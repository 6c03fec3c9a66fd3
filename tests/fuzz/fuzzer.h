#pragma once

#include <cstdint>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/error.h"

namespace gcnsim::fuzz {

using Inputs = std::vector<std::string>;

// One libFuzzer target. It is made, and runs, in a folder of its own.
class Fuzzer {
 public:
  virtual ~Fuzzer() = default;

  // Sound inputs to start from. Nothing else but a constructor may run a compiler.
  virtual Inputs seeds() const = 0;
  // Pieces that mutation would take long to find.
  virtual Inputs dictionary() const { return {}; }
  // Changes the input that fills the first `size` bytes of `room`, by default as libFuzzer would. Returns its new size.
  virtual std::size_t mutate(std::span<std::uint8_t> room, std::size_t size, unsigned seed) const;
  // May throw InputError and Fault. Any other exception is a finding.
  virtual void test(std::string_view input) const = 0;
};

std::unique_ptr<Fuzzer> decoder_fuzzer();
std::unique_ptr<Fuzzer> execution_fuzzer();
std::unique_ptr<Fuzzer> code_object_fuzzer();
std::unique_ptr<Fuzzer> bundle_fuzzer();
std::unique_ptr<Fuzzer> npy_fuzzer();
std::unique_ptr<Fuzzer> arguments_fuzzer();
std::unique_ptr<Fuzzer> launch_fuzzer();
std::unique_ptr<Fuzzer> device_fuzzer();

// Aborts, which makes libFuzzer save the input, unless a property holds.
void require(bool holds, std::string_view property, std::source_location place = std::source_location::current());

// Runs `work`, and says whether it got through without refusing its input.
template <typename Work>
bool succeeds(Work work) try {
  work();
  return true;
} catch (const InputError&) {
  return false;
} catch (const Fault&) {
  return false;
}

}  // namespace gcnsim::fuzz
