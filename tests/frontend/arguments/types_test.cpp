#include "frontend/arguments/npy.h"
#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

class ArgumentTypes : public FrontendTest {
 protected:
  void write_zeros(const std::string& file, const char* type, const std::vector<std::uint64_t>& shape) const {
    const ArrayFormat format{.scalar = find_type(type)->fields.front().type, .shape = shape};
    write_npy(folder.path(file), format, std::vector<std::byte>(format.bytes()));
  }
  void compile_hip(const std::string& output, Words options = {}) const {
    options.insert(options.end(), {"--cuda-device-only", "--no-gpu-bundle-output"});
    compile(hip_command("clang-19", "gfx906", options), "k.hip", output);
  }
};

TEST_F(ArgumentTypes, DataOfAnotherTypeIsRefused) {
  folder.write("k.cl", R"(typedef struct { float weight; int next; } Edge;
kernel void k(global int* i, global uchar* c, global float* f, global float3* v, global Edge* e, global char* any) {})");
  const auto refusal_of = [&](const std::string& name, const char* type,
                              const std::vector<std::uint64_t>& shape = {48}) {
    write_zeros("data.npy", type, shape);
    return refusal([&] { run(spec("k.cl", {"global 1", "arg " + name + "=data.npy"})); });
  };
  EXPECT_THAT(refusal_of("i", "long"), AllOf(HasSubstr("holds long, but the kernel reads int"), HasSubstr("np.int32")));
  for (const auto& [name, type] : {std::pair{"i", "short"},
                                   {"i", "float"},
                                   {"i", "bool"},
                                   {"f", "int"},
                                   {"f", "double"},
                                   {"c", "long"},
                                   {"c", "float"},
                                   {"e", "double"},
                                   {"any", "long"}})
    EXPECT_THAT(refusal_of(name, type), HasSubstr("but the kernel reads")) << name << ' ' << type;
  EXPECT_THAT(refusal_of("f", "uchar", {8, 8}), HasSubstr("np.float32")) << "an image";
  EXPECT_THAT(refusal_of("v", "float", {8, 3}), HasSubstr("last axis 4"));
  EXPECT_THAT(refusal([&] { run(spec("k.cl", {"global 1", "arg i=long[4]:iota"})); }), HasSubstr("int[N]"));
  EXPECT_THAT(refusal([&] { run(spec("k.cl", {"global 1", "buffer pool=long[4]", "arg i=@pool"})); }),
              HasSubstr("holds long"));

  for (const auto& [name, type] :
       {std::pair{"i", "uint"}, {"c", "bool"}, {"f", "uchar"}, {"e", "float"}, {"any", "float"}})
    EXPECT_EQ(refusal_of(name, type), "") << name << ' ' << type;
  EXPECT_EQ(refusal_of("v", "float", {8, 4}), "");
}

TEST_F(ArgumentTypes, ComeFromTheSymbolOrDwarfOrElseMustBeNamed) {
  folder.write("k.hip", R"(#include <hip/hip_runtime.h>
typedef float real;
struct Shift { short whole; double part[2]; };
namespace maths { __constant__ real bias[2]; }
extern "C" __global__ void scale(real* y, const real a, int n) { if (threadIdx.x < n) y[threadIdx.x] *= a; }
__global__ void mangled(float* y, float a, int n) { if (threadIdx.x < n) y[threadIdx.x] *= a; }
namespace maths { __global__ void shift(float* y, Shift by) { *y = by.whole + by.part[1] + bias[1]; } })");
  compile_hip("plain.co");
  compile_hip("debug.co", {"-g"});
  const auto scaled = [&](const char* file, Words options) {
    options.insert(options.begin(), {"kernel scale", "global 64", "arg 0=float[64]:1"});
    return run(spec(file, options)).launch->read<float>("0", 64);
  };
  EXPECT_THAT(scaled("plain.co", {"kernel mangled", "arg 1=2", "arg 2=1e3"}), Each(2));
  EXPECT_THAT(scaled("debug.co", {"arg a=2", "arg 2=1e3", "arg 0=[64]:1"}), Each(2));
  EXPECT_THAT(scaled("plain.co", {"arg 1=float:2", "arg 2=int:1e3"}), Each(2));
  EXPECT_THAT(scaled("plain.co", {"arg 1=2.5", "arg 2=0x40"}), Each(2.5));
  EXPECT_THAT(scaled("debug.co", {"kernel shift", "arg by={-3, 9, 0.5}", "arg bias=0,10"})[0], 7.5);

  EXPECT_THAT(refusal([&] { scaled("plain.co", {"arg 1=2", "arg 2=int:64"}); }), HasSubstr("int:2 or float:2"));
  for (const char* count : {"arg 2=1e3", "arg 2=64.0", "arg 2=-1"})
    EXPECT_THAT(refusal([&] { scaled("plain.co", {"arg 1=2.5", count}); }), HasSubstr("integer or a float")) << count;
  EXPECT_THAT(refusal([&] { scaled("plain.co", {"arg 0=[64]:1", "arg 1=2.5", "arg 2=0"}); }), HasSubstr("float[64]:1"));
  EXPECT_THAT(refusal([&] { scaled("debug.co", {"kernel shift", "arg by={short:1, long2:2,3}"}); }),
              HasSubstr("expects double"));
  EXPECT_THAT(refusal([&] { scaled("debug.co", {"define N=4"}); }), HasSubstr("-D cannot change it"));
}

TEST_F(ArgumentTypes, VectorsOfThreeArePaddedAsTheKernelPadsThem) {
  folder.write("k.hip", R"(#include <hip/hip_runtime.h>
struct Ray { float3 from; int id; };
__global__ void k(const float3* p, float3 d, float* y) { y[threadIdx.x] = p[threadIdx.x].x + d.z; }
__global__ void rays(const short3* p, Ray d, float* y) { y[threadIdx.x] = p[threadIdx.x].x + d.id; })");
  folder.write("k.cl", R"(typedef struct { float x, y, z; } Point;
kernel void k(global float3* p, float3 d, global float* y) { y[get_global_id(0)] = p[get_global_id(0)].x + d.z; }
kernel void points(global Point* p, Point d, global float* y) { y[get_global_id(0)] = p[get_global_id(0)].x + d.z; })");
  compile_hip("k.co");
  const auto sums = [&](const char* file, Words options) {
    options.insert(options.begin(),
                   {"kernel k", "global 4", "arg 0=float3[4]:1,2,3", "arg 1=0,0,10", "arg 2=float[4]"});
    return run(spec(file, options)).launch->read<float>("2", 4);
  };
  for (const char* file : {"k.hip", "k.co", "k.cl"}) {
    EXPECT_THAT(sums(file, {}), Each(11)) << file;
    EXPECT_THAT(sums(file, {"buffer pool=float3[4]:1,2,3", "arg 0=@pool", "arg 1=float3:0,0,10"}), Each(11)) << file;
  }
  EXPECT_THAT(sums("k.co", {"kernel rays", "arg 0=short3[4]:1,2,3", "arg 1={float3:0,0,0, int:10}"}), Each(11));
  EXPECT_THAT(sums("k.cl", {"kernel points"}), Each(11));
}

}  // namespace
}  // namespace gcnsim::frontend
