#include "frontend/runtime/printf_buffer.h"
#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

class Printf : public FrontendTest {
 protected:
  std::string printed(const std::string& body, Words options = {"global 1"}) {
    folder.write("k.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(int n) {" + body + "}");
    options.emplace_back("arg n=65");
    return run(spec("k.cl", options)).result.printed_text;
  }
};

// The expected texts follow C99's printf and section 6.12.13 of OpenCL 1.2.
TEST_F(Printf, ShowsEveryConversion) {
  const std::vector<std::pair<std::string, std::string>> calls{
      {R"("%d %i %5d|%-5d|%05d %+d", -n, n, n, n, n, n)", "-65 65    65|65   |00065 +65"},
      {R"("%u %o %#x %X %c %%", -n, n, n, n + 110, n)", "4294967231 101 0x41 AF A %"},
      {R"("%hhd %hhu %hd %ld %lx", n + 128, -n, n << 9, -((long)n << 33), (long)n << 32)",
       "-63 191 -32256 -558345748480 4100000000"},
      {R"("%f %.2f %e %G %a", n / 2.0f, n / 3.0, n * 1e10, n * 1e-10, n * 1.0f)",
       "32.500000 21.67 6.500000e+11 6.5E-09 0x1.04p+6"},
      {R"("%f %f %f", 1.5, n * INFINITY, (half)n)", "1.500000 inf 65.000000"},
      {R"("%.12f %.1f %f", 0.1, 16777217.0, 1e39)",
       "0.100000000000 16777217.0 999999999999999939709166371603178586112.000000"},
      {R"("%v2hhd %v3hhu %#v4hx", (char2)(n, -n), (uchar3)(1, 2, -n), (ushort4)(1, 2, 3, n))",
       "65,-65 1,2,191 0x1,0x2,0x3,0x41"},
      {R"("%v3hld %v2ld %v8hld", (int3)(1, -2, n), (long2)(-1, n), (int8)(n))",
       "1,-2,65 -1,65 65,65,65,65,65,65,65,65"},
      {R"("%2.2v3hlf %v2lg %v2hg", (float3)(1, 2, n), (double2)(0.5, n), (half2)(0.25f, n))",
       "1.00,2.00,65.00 0.5,65 0.25,65"},
      {R"("[%s] [%5s] [%.2s] [%s] %d", "", "abc", "hello", "a, b@c", n)", "[] [  abc] [he] [a, b@c] 65"},
      {R"("%s %d %s %s %c", "four", n, "8 chars\n", "four", n)", "four 65 8 chars\n four A"},
      {R"x("%s|%s|%d", "a\\00\"", "(é)", n)x", "a\\00\"|(é)|65"},
      {R"("a\\n \\72 \\\\%d", n)", R"(a\n \72 \\65)"},
      {R"("%p", (global int*)(long)n)", "0x41"},
      {R"(" a:b\t\"é\"\r\n ")", " a:b\t\"é\"\r\n "}};
  std::string body;
  std::string expected;
  for (const auto& [arguments, text] : calls) {
    body += "printf(" + arguments + "); printf(\"\\n\");\n";
    expected += text + '\n';
  }
  EXPECT_EQ(printed(body, {"global 1", "device hd7970", "build-options -Xclang -cl-ext=+cl_khr_fp16"}), expected);
  for (const char* compiler : {"compiler clang-15", "compiler clang-16", "compiler clang-19", "compiler clang-22"})
    EXPECT_EQ(printed(body, {"global 1", compiler}), expected) << compiler;
}

TEST_F(Printf, WorksUnoptimised) {
  EXPECT_EQ(printed(R"(printf("%s %d", "four", n);)", {"global 1", "device rx580", "build-options -cl-opt-disable"}),
            "four 65");
}

TEST_F(Printf, AWarmLaunchPrintsOnceForEachWorkItem) {
  EXPECT_EQ(printed(R"(printf("x");)", {"global 128", "warm true"}), std::string(128, 'x'));
}

TEST_F(Printf, SaysWhenTheBufferIsFull) {
  const std::string text =
      printed(R"(for (int i = 0; i < 9000; ++i) printf("%v16ld\n", (long16)(n));)", {"global 1", "mode functional"});
  EXPECT_THAT(text, AllOf(::testing::StartsWith("65,65,"), HasSubstr("buffer of 1024 KiB is full")));
  EXPECT_EQ(std::ranges::count(text, ','), 15 * (((1 << 20) - 16) / (4 + 128)));
}

TEST_F(Printf, RefusesAFieldThatWouldFillTheHostsMemory) {
  const std::array<std::uint32_t, 8> buffer{8, 24, 1, 7};
  const auto decode = [&](const std::string& format) {
    return decode_printf_buffer(std::as_bytes(std::span(buffer)), Words{"1:1:4:" + format});
  };
  EXPECT_EQ(decode("%4095d"), std::string(4094, ' ') + '7');
  for (const char* format : {"%4096d", "%-2000000000d", "%.2000000000f", "%99999999999s"})
    EXPECT_THAT([&] { decode(format); }, ::testing::ThrowsMessage<Fault>(HasSubstr("limit of 4095"))) << format;
}

TEST_F(Printf, RefusesAnOverwrittenBuffer) {
  const Words formats{"1:1:4:%d"};
  using Dwords = std::array<std::uint32_t, 4>;
  for (const Dwords buffer : {Dwords{8, 8, 2, 0}, Dwords{4, 8, 1, 0}, Dwords{99, 8, 1, 0}})
    EXPECT_THROW(decode_printf_buffer(std::as_bytes(std::span(buffer)), formats), Fault);
}

}  // namespace
}  // namespace gcnsim::frontend
