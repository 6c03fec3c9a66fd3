#include "isa/instruction/program.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "isa/error.h"
#include "tests/support/assembler.h"
#include "tests/support/wave_bench.h"

namespace gcnsim::isa {
namespace {

std::vector<std::string> listing_of(const Program& program) {
  std::vector<std::string> lines;
  for (const Instruction& instruction : program.instructions().first(program.instructions().size() - 1)) {
    lines.push_back(program.text(instruction));
  }
  return lines;
}

auto faults_with(const std::string& text) { return testing::ThrowsMessage<Fault>(testing::HasSubstr(text)); }

TEST(Program, FindsInstructionsOnlyWhereTheyStart) {
  const test::WaveBench bench("gfx900", "s_mov_b32 s0, 0x12345678\n s_nop 0");
  EXPECT_EQ(bench.program.at(0), &bench.program.instructions()[0]);
  EXPECT_EQ(bench.program.at(8), &bench.program.instructions()[1]);
  for (const std::uint64_t offset : {2UL, 4UL, 16UL, ~0UL - 3}) EXPECT_EQ(bench.program.at(offset), nullptr) << offset;
}

TEST(Program, RestartsDecodingAtAnEntryAfterData) {
  const Target& target = test::target_named("gfx900");
  // The data looks like the first half of an s_mov_b32 with a literal.
  const auto code = test::assemble(target, ".long 0xbe8000ff\n s_endpgm");
  const std::array<std::uint32_t, 3> entries{4, 4, 4000};
  EXPECT_THAT(listing_of(Program(target, code)), testing::ElementsAre("s_mov_b32 s0, 0xbf810000"));
  EXPECT_THAT(listing_of(Program(target, code, entries)), testing::ElementsAre(".long 0xbe8000ff", "s_endpgm"));
}

TEST(Program, RunningOffTheEndFaults) {
  const Target& target = test::target_named("gfx600");
  for (const char* source : {"", "s_nop 0", "s_nop 0\n .byte 1, 2"}) {
    test::WaveBench bench(target, test::assemble(target, source));
    EXPECT_THAT([&] { bench.run(); }, faults_with("past the end")) << source;
  }
}

TEST(Program, WordsThatNameNoRegisterFaultWhenRun) {
  for (const char* word : {
           "0xbeff0180",  // s_mov_b64 to exec_hi and beyond
           "0xbe810180",  // s_mov_b64 to an odd register
           "0xbe8000d1",  // s_mov_b32 from a reserved code
           "0xbe80ff00",  // no such SOP1 opcode
       }) {
    test::WaveBench bench("gfx900", std::string(".long ") + word);
    EXPECT_EQ(listing_of(bench.program)[0], std::string(".long ") + word);
    EXPECT_THAT([&] { bench.run(); }, faults_with("not an instruction"));
  }
}

TEST(Program, ABadBranchFaultsOnlyWhenTaken) {
  for (const char* offset : {"1", "100", "-100"}) {
    test::WaveBench bench("gfx803", std::string("s_cbranch_scc1 ") + offset + "\n s_mov_b32 s0, 0x1234");
    bench.run();
    EXPECT_EQ(bench.s(0), 0x1234U);
    bench.wave.scc = true;
    EXPECT_THAT([&] { bench.run(); }, faults_with("does not lead to an instruction"));
  }
}

TEST(Program, GraphicsInstructionsAreRefusedWithTheReason) {
  test::WaveBench bench("gfx803", R"(
    image_load v0, v1, s[0:7] dmask:0x1
    exp mrt0 v0, off, off, off
    v_interp_p1_f32 v0, v1, attr0.x)");
  EXPECT_THAT([&] { bench.run_one(0); }, faults_with("image instructions are not simulated"));
  EXPECT_THAT([&] { bench.run_one(1); }, faults_with("graphics shaders"));
  EXPECT_THAT([&] { bench.run_one(2); }, faults_with("graphics shaders"));
}

}  // namespace
}  // namespace gcnsim::isa
