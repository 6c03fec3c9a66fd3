#include "frontend/arguments/npy.h"

#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

using namespace std::string_literals;

// As NumPy's format description lays it out.
std::string npy_file(const std::string& descr, const std::string& order, const std::string& shape,
                     const std::string& data) {
  std::string header = "{'descr': '" + descr + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return "\x93NUMPY\x01\x00\x76\x00"s + header + '\n' + data;
}

using Npy = FrontendTest;

TEST_F(Npy, ReadsEitherByteOrderAndEitherLayout) {
  EXPECT_EQ(parse_npy(npy_file(">u2", "False", "(2,)", "abcd")).data, "badc");
  EXPECT_EQ(parse_npy(npy_file(">c8", "False", "()", "abcdefgh")).data, "dcbahgfe");
  EXPECT_EQ(parse_npy(npy_file("|u1", "True", "(2, 3)", "adbecf")).data, "abcdef");
  EXPECT_EQ(parse_npy(npy_file("|i1", "True", "(2, 3, 2)", "agciekbhdjfl")).data, "abcdefghijkl");
  const std::string header = "{'descr':'<f2','fortran_order':False,'shape':(1L,)}\n";
  EXPECT_EQ(parse_npy("\x93NUMPY\x02\x00"s + static_cast<char>(header.size()) + "\0\0\0"s + header + "xy")
                .format.scalar.name(),
            "half");
}

TEST_F(Npy, WritesWhatNumPyWrites) {
  for (const std::string& file :
       {npy_file("<f4", "False", "(2,)", "abcdefgh"), npy_file("|b1", "False", "(1, 2)", "\1\1"),
        npy_file("<c8", "False", "(1,)", "abcdefgh"), npy_file("<i8", "False", "(0,)", "")}) {
    const NpyArray array = parse_npy(file);
    write_npy(folder.path("a.npy"), array.format, std::as_bytes(std::span(array.data)));
    EXPECT_EQ(folder.read("a.npy"), file);
  }
  EXPECT_THAT(refusal([&] { write_npy(folder.path("absent/a.npy"), {}, {}); }), HasSubstr("cannot write"));
}

TEST_F(Npy, RefusesWhatItCannotRead) {
  const auto why = [](const std::string& file) { return refusal([&] { parse_npy(file); }); };
  EXPECT_THAT(why("PK"), HasSubstr("not a NumPy"));
  EXPECT_THAT(why(npy_file("<U3", "False", "(1,)", "abc")), HasSubstr("elements"));
  EXPECT_THAT(why(npy_file("<f4", "False", "(2,)", "abcd")), HasSubstr("needs 8"));
  EXPECT_THAT(why(npy_file("<f4", "False", "(-1,)", "")), HasSubstr("shape"));
  EXPECT_THAT(why(npy_file("<f4", "False", "(4294967296, 4294967296)", "")), HasSubstr("limit"));
  EXPECT_THAT(why(npy_file("<f4", "true", "(1,)", "abcd")), HasSubstr("fortran_order"));
  EXPECT_THAT(why(npy_file("<f4", "False", "(1,)", "abcd").replace(6, 1, "\4")), HasSubstr("version 4"));
  const std::string sound = npy_file("<f4", "False", "(1,)", "abcd");
  for (std::size_t length = 0; length < sound.size(); ++length) EXPECT_NE(why(sound.substr(0, length)), "");
}

TEST_F(Npy, GoesThroughAKernelWithItsTypeAndShape) {
  folder.write("k.cl", "kernel void k(global ushort* x, global float* y) { x[get_global_id(0)] += 1; }");
  folder.write("in.npy", npy_file(">u2", "True", "(2, 2)", "0a0c0b0d"));
  run(spec("k.cl", {"global 4", "arg x=in.npy", "dump x=out.npy"}));
  EXPECT_EQ(folder.read("out.npy"), npy_file("<u2", "False", "(2, 2)", "b0c0d0e0"));

  folder.write("doubles.npy", npy_file("<f8", "False", "(1,)", "abcdefgh"));
  EXPECT_THAT(refusal([&] { run(spec("k.cl", {"global 4", "arg y=doubles.npy"})); }),
              HasSubstr("holds double, but the kernel reads float"));
}

}  // namespace
}  // namespace gcnsim::frontend
