#include "tests/support/wave_bench.h"

#include <stdexcept>
#include <string>

#include "tests/support/assembler.h"

namespace gcnsim::test {

WaveBench::WaveBench(std::string_view target, std::string_view source, isa::HostPath path)
    : WaveBench(target_named(target), assemble(target_named(target), std::string(source) + "\ns_endpgm\n"), path) {}

WaveBench::WaveBench(const isa::Target& target, std::span<const std::byte> code, isa::HostPath path)
    : program(target, code, {}, path) {
  wave.next = program.instructions().data();
  wave.vgpr = vgprs_;
  wave.lds = lds;
  set_mode(kDefaultMode);
  set_exec(isa::kAllLanes);
}

void WaveBench::run(std::size_t first) {
  wave.next = &program.instructions()[first];
  execute(true);
}

void WaveBench::run_one(std::size_t index) {
  wave.next = &program.instructions()[index];
  step();
}

void WaveBench::step() { execute(false); }

// The Machine lives only this long because it holds the host's float mode, which tests need back.
void WaveBench::execute(bool to_the_end) {
  constexpr int kMaxSteps = 1'000'000;
  isa::Machine machine{.memory = memory,
                       .program = program,
                       .code_base = kCodeBase,
                       .gds = gds,
                       .shader_clock = shader_clock,
                       .real_time = real_time,
                       .record_accesses = record_accesses,
                       .access = access};
  wave.machine = &machine;
  if (to_the_end) {
    for (int steps = 0; wave.next->cost != isa::Cost::kEnd; ++steps) {
      if (steps == kMaxSteps) throw std::runtime_error("the snippet does not reach s_endpgm");
      isa::step(wave);
    }
  } else {
    isa::step(wave);
  }
  access = machine.access;
  wave.machine = nullptr;
}

std::uint64_t WaveBench::v64(int index, int lane) const {
  return std::uint64_t{wave.vgpr[index + 1][lane]} << 32 | wave.vgpr[index][lane];
}

void WaveBench::set_v64(int index, int lane, std::uint64_t value) {
  v(index)[lane] = static_cast<std::uint32_t>(value);
  v(index + 1)[lane] = static_cast<std::uint32_t>(value >> 32);
}

}  // namespace gcnsim::test
