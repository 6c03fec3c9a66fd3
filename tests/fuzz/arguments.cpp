// What users give a kernel: .npy files, and the text of arguments.

#include <fmt/format.h>

#include <algorithm>

#include "frontend/arguments/literals.h"
#include "frontend/launch/bound_arguments.h"
#include "frontend/options/parsed_launch.h"
#include "frontend/support/binary.h"
#include "frontend/support/strings.h"
#include "tests/fuzz/samples.h"

namespace gcnsim::fuzz {
namespace {

using frontend::ArrayFormat;
using frontend::ScalarType;

std::string npy_file(const ArrayFormat& format) {
  return frontend::npy_header(format) + std::string(format.bytes(), '\1');
}

class NpyFuzzer final : public Fuzzer {
 public:
  Inputs seeds() const override {
    using enum ScalarType::Kind;
    Inputs seeds;
    for (const ArrayFormat& format : {ArrayFormat{{kFloat, 4}, false, {2, 3}},
                                      {{kFloat, 8}, true, {2}},
                                      {{kSigned, 2}, false, {2, 1, 2}},
                                      {{kBool, 1}, false, {}},
                                      {{kUnsigned, 8}, false, {0}}}) {
      seeds.push_back(npy_file(format));
      seeds.push_back(frontend::replaced(frontend::replaced(seeds.back(), "False", "True "), "<", ">"));
    }
    return seeds;
  }

  Inputs dictionary() const override {
    return {"\x93NUMPY\2", "'descr':'", "'shape':(", "'fortran_order':True", ">c8", "=f2", "|u1", "L,", "4294967296,"};
  }

  void test(std::string_view input) const override {
    const frontend::NpyArray array = frontend::parse_npy(std::string(input));
    require(array.data.size() == array.format.bytes(), "an array has as many bytes as its shape needs");
    frontend::NpyArray again;
    require(succeeds([&] { again = frontend::parse_npy(frontend::npy_header(array.format) + array.data); }) &&
                again.data == array.data && again.format.shape == array.format.shape &&
                again.format.scalar == array.format.scalar && again.format.complex == array.format.complex,
            "an array that is written reads back");
  }
};

// Each line of an input is an option and its value, as on the command line. They are bound to a kernel with every
// kind of parameter, and to one that declares none.
class ArgumentsFuzzer final : public Fuzzer {
 public:
  ArgumentsFuzzer() {
    frontend::write_npy("a.npy", {{ScalarType::Kind::kFloat, 4}, false, {4}}, std::array<std::byte, 16>{});
    using enum frontend::KernelParameter::Kind;
    const frontend::ValueType mixed{16, {{0, {ScalarType::Kind::kSigned, 1}}, {8, {ScalarType::Kind::kFloat, 8}}}};
    kernel_.declares_parameters = true;
    kernel_.kernarg_bytes = 96;
    kernel_.parameters = {{"a", "float*", kBuffer, frontend::find_type("float"), 0, 8},
                          {"b", "", kBuffer, std::nullopt, 8, 8},
                          {"c", "Mixed*", kBuffer, mixed, 16, 8},
                          {"l", "int*", kLocal, frontend::find_type("int"), 24, 4, 4},
                          {"n", "int", kValue, frontend::find_type("int"), 28, 4},
                          {"v", "half3", kValue, frontend::find_type("half3"), 32, 8},
                          {"s", "Mixed", kValue, mixed, 48, 16},
                          {"u", "", kValue, std::nullopt, 64, 8}};
  }

  Inputs seeds() const override {
    Inputs seeds{"arg a=a.npy\narg b=null\narg c=[3]:1,2.5\narg s={-1, 2e3}\narg v=1,2,inf\narg u=double:0.5",
                 "buffer pool=uint4[8x8]:random(1,9)\narg a=@pool[16:64]\narg b=@pool\narg table=[4]:iota",
                 "arg n=0x10\narg l=local[64]\narg u=hex:0011223344556677\narg table=float:1,2\ndynamic-lds 8",
                 "global 16x16\nlocal 4,4\noffset 1,2\nvgprs 24,32\nmode timed\ndefine N=1\nbuild-options -a 'b c'"};
    for (const std::filesystem::path& file : workload_launch_files())
      for (const frontend::Assignment& arg : frontend::open_launch(file).launch.args)
        seeds.push_back(fmt::format("arg {}={}", frontend::describes_buffer(arg.value) ? "b" : "n", arg.value));
    return seeds;
  }

  Inputs dictionary() const override {
    return {"\narg ",
            "\nbuffer ",
            ":random(",
            ":iota",
            "hex:",
            "local[",
            "bool",
            "uchar16",
            "short3",
            "ulong",
            "half",
            "double",
            "nan",
            "-inf",
            "1e308",
            "0x",
            "9223372036854775808",
            "4294967296",
            "true",
            "{int:1,",
            "max-cycles "};
  }

  void test(std::string_view input) const override {
    if (may_leave_folder(input)) return;
    frontend::ParsedLaunch spec;
    for (const std::string_view line : frontend::split(input, "\n"))
      frontend::set_option(spec, line.substr(0, line.find(' ')), frontend::text_after(line, " ", ""));
    for (const frontend::Assignment& arg : spec.launch.args) require_text_gives_bytes_back(arg.value);

    succeeds([&] {
      frontend::Kernel bare;
      frontend::declare_parameters(bare, spec.launch.args);
      bind(bare, spec);
    });
    spec.launch.args.insert(
        spec.launch.args.begin(),
        {{"a", "[1]"}, {"b", "[1]"}, {"c", "[1]"}, {"l", "local[4]"}, {"n", "0"}, {"v", "0"}, {"s", "0"}, {"u", "0"}});
    bind(kernel_, spec);
  }

 private:
  void require_text_gives_bytes_back(const std::string& text) const {
    for (const frontend::KernelParameter& parameter : kernel_.parameters) {
      std::string bytes;
      if (parameter.kind != frontend::KernelParameter::Kind::kValue ||
          !succeeds([&] { bytes = frontend::encode_value(text, {parameter.type}, parameter.bytes); }) ||
          bytes.size() != parameter.bytes)
        continue;
      std::string again;
      succeeds([&] {
        again = frontend::encode_value(frontend::value_text(bytes, parameter.type), {parameter.type}, parameter.bytes);
      });
      require(again == bytes, "a value that is written reads back");
    }
  }

  static void bind(const frontend::Kernel& kernel, const frontend::ParsedLaunch& spec) {
    constexpr std::uint64_t kVariableBytes = 30;
    const frontend::DeviceVariable variable{"table", "table", 0, kVariableBytes, frontend::find_type("short")};
    isa::AddressSpace memory;
    frontend::BoundArguments bound(memory, kernel, {&variable, 1}, spec.launch.args, spec.launch.buffers);
    bound.bind_variables(memory.allocate({"variables", kVariableBytes}));
    // A buffer is filled only when it is touched.
    for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
      const frontend::KernelParameter& parameter = kernel.parameters[position];
      const std::string& bytes = bound.arguments()[position].bytes;
      require(bytes.size() <= parameter.bytes, "an argument keeps to its place");
      if (parameter.kind != frontend::KernelParameter::Kind::kBuffer) continue;
      const auto pointer = frontend::read_at<isa::Address>(bytes, 0);
      if (pointer == 0) continue;
      require(succeeds([&] { memory.bytes(pointer, 1); }), "a pointer points into a buffer");
      const isa::Buffer& buffer = *memory.buffer_near(pointer);
      memory.bytes(buffer.address(), 1);
      memory.bytes(buffer.address() + buffer.size() - 1, 1);
    }
  }

  frontend::Kernel kernel_;
};

}  // namespace

std::unique_ptr<Fuzzer> npy_fuzzer() { return std::make_unique<NpyFuzzer>(); }
std::unique_ptr<Fuzzer> arguments_fuzzer() { return std::make_unique<ArgumentsFuzzer>(); }

}  // namespace gcnsim::fuzz
