#include "frontend/compiler/recipe.h"
#include "frontend/opencl/program/program_compiler.h"
#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

class OpenClProgram : public FrontendTest {
 protected:
  // The launch that a capture of the program's kernel would give.
  ParsedLaunch replay(const BuiltProgram& program, Words options = {"global 1"}) {
    const PortableSource& source = program.executable->source();
    folder.write("moved/program" + source.extension, source.text);
    options.insert(options.end(), {"device gfx803", "kernel k"});
    ParsedLaunch launch = spec("moved/program" + source.extension, options);
    launch.compile.build_options = source.options;
    return launch;
  }
  int result(const ParsedLaunch& launch) { return run(launch).launch->read<int>("x", 1)[0]; }
  ProgramBinary reloaded(const BuiltProgram& program) {
    return read_program_binary(write_program_binary(program.binary), target);
  }

  const isa::Target& target = *isa::find_target("gfx803");
  const ProgramCompiler compiler{target};
};

TEST_F(OpenClProgram, SplitsOptionsAsClientsWriteThem) {
  const CompileOptions options =
      parse_compile_options("  -D A=1\n-DB=\"x y\" -D 'C=2' -DS=\\\"s\\\" -I \"my dir\" -Iinc -cl-mad-enable -w ");
  EXPECT_THAT(options.include_folders, ElementsAre("-Imy dir", "-Iinc"));
  EXPECT_THAT(options.others, ElementsAre("-DA=1", "-DB=x y", "-DC=2", "-DS=\"s\"", "-cl-mad-enable", "-w"));
}

TEST_F(OpenClProgram, TellsBadOptionsFromBadSource) {
  for (const char* options :
       {"-D", "file.cl", "-o out", "-cl-nonsense", "-fnonsense", "-cl-std=CL2.0", "-cl-std=CL1.7"})
    EXPECT_THROW(compiler.build("kernel void k() {}", options), OptionsError) << options;
  for (const char* options : {"-DA", "-enable-link-options"}) EXPECT_THROW(parse_link_options(options), OptionsError);
  EXPECT_THROW(compiler.build("#error unknown argument", ""), CompileError);
  EXPECT_THAT(refusal([&] { compiler.build("\nkernel void k() { y; }", ""); }), HasSubstr("<source>:2:19: error"));
  EXPECT_THAT(refusal([&] { compiler.build("#include \"absent.h\"", ""); }),
              HasSubstr("<source>:1:10: fatal error: 'absent.h'"));
}

TEST_F(OpenClProgram, LogsWarningsAsTheOptionsAsk) {
  const char* source = "\xef\xbb\xbf#warning careful\r\n";
  EXPECT_THAT(compiler.build(source, "").log, HasSubstr("careful"));
  EXPECT_THAT(compiler.build(source, "-w").log, IsEmpty());
  EXPECT_THROW(compiler.build(source, "-Werror"), CompileError);
}

TEST_F(OpenClProgram, MacrosDescribeTheDevice) {
  for (const char* name : {"gfx600", "gfx803"}) {
    const isa::Target& chip = *isa::find_target(name);
    std::string source =
        "#if __OPENCL_VERSION__ != 120 || __OPENCL_C_VERSION__ != 110 || defined __IMAGE_SUPPORT__ || "
        "defined cl_khr_3d_image_writes || defined cl_khr_fp16 != defined __gfx803__\n#error\n#endif\n";
    for (const std::string_view extension : language_extensions(chip))
      source.append("#ifndef ").append(extension).append("\n#error\n#endif\n");
    EXPECT_EQ(refusal([&] { ProgramCompiler(chip).build(source, "-cl-std=CL1.1"); }), "");
  }
}

TEST_F(OpenClProgram, DescribesKernelsAndArguments) {
  const BuiltProgram program = compiler.build(R"(
    typedef struct { int a; } Pair;
    __attribute__((vec_type_hint(uint4), reqd_work_group_size(8, 4, 1)))
    kernel void k(global const volatile int* restrict p, constant Pair* q, local float4* l, unsigned int u) {}
    __attribute__((vec_type_hint(float), work_group_size_hint(2, 1, 1))) kernel void other() {})",
                                              "");
  const KernelInfo& kernel = *program.executable->find_kernel("k");
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(8,4,1) vec_type_hint(uint4)");
  EXPECT_EQ(kernel.max_group_items, 32);
  EXPECT_EQ(program.executable->kernels()[1].attributes, "work_group_size_hint(2,1,1) vec_type_hint(float)");
  EXPECT_EQ(program.executable->find_kernel("absent"), nullptr);
  using enum ArgumentInfo::Space;
  using ::testing::FieldsAre;
  constexpr auto kNoAccess = ArgumentInfo::Access::kNone;
  EXPECT_THAT(kernel.arguments, ElementsAre(FieldsAre("p", "int*", kGlobal, kNoAccess, true, true, true),
                                            FieldsAre("q", "Pair*", kConstant, kNoAccess, true, false, false),
                                            FieldsAre("l", "float4*", kLocal, kNoAccess, false, false, false),
                                            FieldsAre("u", "uint", kPrivate, kNoAccess, false, false, false)));
}

TEST_F(OpenClProgram, ABinaryOutlivesItsHeadersAndTakesABudget) {
  folder.write("my inc/a.h", "#pragma once\n#include \"sub/b.h\"\nconstant int kA = 1000;\n");
  folder.write("my inc/sub/b.h",
               "#if MODE == 0\n#define B 10\n#elif MODE == 1 && \\\n 1\n#define B 20\n#else\n#define B 30\n#endif\n"
               "#if __has_include(\"../a.h\")\n#define C 100\n#endif");
  const ProgramBinary binary = reloaded(compiler.build(R"(#include <a.h>
    #include "a.h"
    kernel void k(global int* x) { x[0] = kA + B + C + __LINE__; }
    kernel void wide(global volatile float16* x) {
      x += get_global_id(0);
      const float16 a = x[0], b = x[1], c = x[2];
      x[0] = c; x[1] = a; x[2] = b;
    })",
                                                       "-DMODE=1 -I '" + folder.path("my inc") + "'"));
  std::filesystem::remove_all(folder.path("my inc"));

  const BuiltProgram program = ProgramCompiler(target, {24}).build(binary, "");
  EXPECT_GT(compiler.build(binary, "").executable->build_for("wide").kernel.vgprs, 24);
  EXPECT_LE(program.executable->build_for("wide").kernel.vgprs, 24);
  ParsedLaunch launch = replay(program);
  EXPECT_EQ(result(launch), 1123);
  launch.compile.build_options.emplace_back("-DMODE=2");
  EXPECT_EQ(result(launch), 1133);
}

TEST_F(OpenClProgram, RefusesDamagedAndForeignBinaries) {
  const ProgramBinary binary{ProgramType::kLibrary, "gfx803", {{"int a;", {"-DA"}}, {"", {}}}};
  const std::string bytes = write_program_binary(binary);
  EXPECT_EQ(read_program_binary(bytes, target), binary);
  EXPECT_THAT(refusal([&] { read_program_binary(bytes, *isa::find_target("gfx906")); }), HasSubstr("for gfx803"));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_THROW(read_program_binary(changed, target), InputError);
    EXPECT_THROW(read_program_binary(bytes.substr(0, i), target), InputError);
  }
}

TEST_F(OpenClProgram, LinksObjectsAndLibrariesWithEmbeddedHeaders) {
  const std::vector<EmbeddedHeader> headers{
      {"lib/api.h", "#include \"scale.h\"\nint f(int);"}, {"lib/scale.h", "#define SCALE 3"}, {"lib/api.h", "#error"}};
  const ProgramBinary callee = reloaded(compiler.compile(R"(#include <lib/api.h>
    static int own() { return 1; }
    int f(int a) { printf("%s %d", "four", a); return SCALE * (int)sqrt(a + 0.5f) + own(); })",
                                                         "-cl-std=CL1.2 -cl-fast-relaxed-math", headers));
  const ProgramBinary caller = reloaded(compiler.compile(R"(#include "lib/api.h"
    static int own() { return 100; }
    kernel void k(global int* x) { if (get_global_id(0) == 0) x[0] = f(49) + own(); })",
                                                         "-cl-std=CL1.2 -cl-fast-relaxed-math", headers));
  const ProgramBinary library = reloaded(compiler.link({&callee, 1}, "-create-library -enable-link-options"));
  EXPECT_EQ(caller.type, ProgramType::kObject);
  EXPECT_EQ(library.type, ProgramType::kLibrary);

  const BuiltProgram program = compiler.build(reloaded(compiler.link(std::vector{library, caller}, "")), "");
  const Finished finished = run(replay(program, {"global 512", "local 512"}));
  EXPECT_THAT(finished.launch->read<int>("x", 1), ElementsAre(122));
  EXPECT_EQ(finished.result.printed_text, "four 49");
  EXPECT_EQ(finished.result.build.identity(), program.executable->build_for("k", 512).identity());

  EXPECT_THAT(refusal([&] { compiler.link({&caller, 1}, ""); }), HasSubstr("undefined"));
  EXPECT_THAT(refusal([&] { compiler.link(std::vector{callee, library}, "-create-library"); }), HasSubstr("multiply"));
}

TEST_F(OpenClProgram, RecompilesOnlyForGroupsAboveTheDefaultBound) {
  const BuiltProgram program = compiler.build("kernel void k(global int* x) { x[get_global_id(0)] = 1; }", "");
  const ProgramCode& executable = *program.executable;
  EXPECT_EQ(executable.kernels()[0].compiled_group_items, 256);
  EXPECT_EQ(executable.kernels()[0].max_group_items, 1024);
  EXPECT_EQ(executable.build_for("k", 64).object, executable.build_for("k", 256).object);
  EXPECT_EQ(executable.build_for("k", 1024).kernel.max_group_items, 1024);
  EXPECT_EQ(executable.build_for("k", 256).identity(), build(replay(program)).identity());
}

}  // namespace
}  // namespace gcnsim::frontend
