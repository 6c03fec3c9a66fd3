#include <algorithm>
#include <cfenv>
#include <numeric>

#include "frontend/arguments/buffer_value.h"
#include "frontend/arguments/literals.h"
#include "frontend/support/binary.h"
#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {
namespace {

using ::testing::Ge;
using ::testing::Lt;

template <typename T>
std::vector<T> filled(const std::string& text, std::size_t count, std::uint64_t offset = 0, std::uint32_t seed = 0) {
  std::vector<T> values(count);
  parse_buffer(text, {}, seed).filler(offset, std::as_writable_bytes(std::span(values)));
  return values;
}

TEST(Literals, FitTheirTypeOrAreRefused) {
  const auto encoded = [](const char* text, const char* type) { return encode_value(text, {find_type(type)}, 4); };
  EXPECT_EQ(encoded("-128", "char"), "\x80");
  EXPECT_EQ(encoded("0xFFFFFFFF", "int"), bytes_of(-1));
  EXPECT_EQ(encoded("1e6", "unsigned int"), bytes_of(1000000));
  EXPECT_EQ(encoded("18446744073709551615", "ulong"), bytes_of(~0UL));
  EXPECT_EQ(encoded("0.1f", "float"), bytes_of(0.1F));
  EXPECT_EQ(encoded("0.1", "double"), bytes_of(0.1));
  EXPECT_EQ(encoded("-2", "half"), bytes_of(std::uint16_t{0xc000}));
  EXPECT_EQ(encoded("7", "int3"), bytes_of(std::array{7, 7, 7, 0}));
  EXPECT_EQ(encoded("{char:1, int2:2,3, short:4}", "?"), bytes_of(std::array{1, 0, 2, 3, 4, 0}));
  EXPECT_EQ(encoded("hex:6162", "?"), "ab");
  EXPECT_EQ(encoded("2.0", "?"), bytes_of(2.0F));
  for (const auto& [text, type] : std::vector<std::pair<const char*, const char*>>{{"128", "char"},
                                                                                   {"-1", "uint"},
                                                                                   {"1.5", "int"},
                                                                                   {"2", "bool"},
                                                                                   {"1e39", "float"},
                                                                                   {"1e5", "half"},
                                                                                   {"1,2,3", "int2"},
                                                                                   {"int:2", "float"},
                                                                                   {"flaot:1", "float"},
                                                                                   {"1,2", "?"},
                                                                                   {"hex:1", "?"},
                                                                                   {"", "int"}})
    EXPECT_THROW(encoded(text, type), InputError) << text;
}

TEST(Fills, DependOnlyOnSeedAndOffset) {
  const std::vector<float> whole = filled<float>("float[]:random", 4096);
  EXPECT_THAT(whole, Each(AllOf(Ge(0), Lt(1))));
  EXPECT_NEAR(std::accumulate(whole.begin(), whole.end(), 0.0) / 4096, 0.5, 0.02);
  EXPECT_EQ(filled<float>("float[]:random", 1024, 12288), std::vector(whole.begin() + 3072, whole.end()));
  EXPECT_NE(filled<float>("float[]:random", 4096, 0, 1), whole);

  const std::vector<float> ranged = filled<float>("float[]:random(-0.1,0.7)", 1024);
  std::fesetround(FE_UPWARD);
  const std::vector<float> rounded_up = filled<float>("float[]:random(-0.1,0.7)", 1024);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(ranged, rounded_up);
}

TEST(Fills, SuitTheirType) {
  EXPECT_EQ(std::ranges::minmax(filled<std::int64_t>("long[]:random", 4096)).max, 255);
  EXPECT_THAT(filled<std::int8_t>("char[]:random", 4096), Each(Ge(0)));
  EXPECT_THAT(filled<std::uint16_t>("half[]:random", 4096), Each(Lt(0x3c00)));
  const auto [least, most] = std::ranges::minmax(filled<int>("int[]:random(-3,3)", 1024));
  EXPECT_EQ(least, -3);
  EXPECT_EQ(most, 2);
  EXPECT_THAT(filled<double>("double2[8]:iota", 2, 4096), ElementsAre(512, 513));
  EXPECT_THAT(filled<int>("int[2000]:5,6,7", 3, 4096), ElementsAre(6, 7, 5));
  for (const char* text : {"float[0]", "float[-1]", "float[4", "float[4]random", "float[4]:rnd", "7",
                           "float[9999999999]", "uchar[4]:random(0,300)", "int[4]:random(2,1)"})
    EXPECT_THROW(parse_buffer(text, {}, 0), InputError) << text;
}

class Arguments : public FrontendTest {
 protected:
  Arguments() {
    folder.write("k.cl", R"(
      typedef float real;
      typedef struct { char tag; real weight; short range[2]; double3 place; } Item;
      kernel void values(global double* out, char c, ulong big, real r, int3 v, Item item) {
        out[0] = c; out[1] = big; out[2] = r; out[3] = v.z;
        out[4] = item.tag; out[5] = item.weight; out[6] = item.range[1]; out[7] = item.place.z;
      }
      kernel void shared(global int* out, local char* small, local int4* wide) {
        local int own[3];
        int i = get_local_id(0);
        own[i % 3] = 100; small[i] = i; wide[i] = 10 * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = own[out[i] % 3] + small[4 - i] + wide[4 - i].w + (int)wide % 16;
      }
      kernel void gather(global real* out, global const real* table, global const int* index, global Item* items) {
        int i = get_global_id(0);
        out[i] = table[index[i]] + table[i - 1] + table[i + 100000000];
        items[i].weight += 1;
      })");
  }

  std::string why_not(const std::string& kernel, Words options) const {
    options.insert(options.end(), {"global 5", "kernel " + kernel});
    return refusal([&] { run(spec("k.cl", options)); });
  }
};

TEST_F(Arguments, ScalarsVectorsAndStructsArriveByNameOrPosition) {
  const Finished finished =
      run(spec("k.cl", {"kernel values", "global 1", "arg c=9", "arg 1=-7", "arg big=ulong:5000000000", "arg r=2",
                        "arg v=1,2,3", "arg item={4, 0.5, {5, -6}, {7, 8, 9.25}}"}));
  EXPECT_THAT(finished.launch->read<double>("out", 8), ElementsAre(-7, 5e9, 2, 3, 4, 0.5, -6, 9.25));
}

TEST_F(Arguments, LocalPointersFollowStaticLdsAligned) {
  const Finished finished =
      run(spec("k.cl", {"kernel shared", "global 5", "arg out=[]:random", "arg small=local[5]", "arg wide=local[80]"}));
  EXPECT_THAT(finished.launch->read<int>("out", 5), ElementsAre(144, 133, 122, 111, 100));
  EXPECT_EQ(finished.result.demand.lds_bytes, 32 + 80);
}

TEST_F(Arguments, BuffersNeedNoSize) {
  const Finished finished =
      run(spec("k.cl", {"kernel gather", "global 256", "arg index=[]:random", "dump out=out.npy"}));
  const std::vector<float> table = finished.launch->read<float>("table", 256);
  const std::vector<int> index = finished.launch->read<int>("index", 256);
  const std::vector<float> out = finished.launch->read<float>("out", 256);
  for (int i = 1; i < 256; ++i) EXPECT_THAT(out[i] - table.at(index[i]) - table[i - 1], AllOf(Ge(-1e-6), Lt(1.000001)));
  EXPECT_EQ(table, filled<float>("float[]:random", 256, 0, 1));

  constexpr int kFloatsInItem = 16;
  const std::vector<float> items = finished.launch->read<float>("items", 256 * kFloatsInItem);
  EXPECT_THAT(tabulate(256, [&](int i) { return items[i * kFloatsInItem + 1]; }), Each(AllOf(Ge(1), Lt(2))));

  const NpyArray dumped = read_npy(folder.path("out.npy"));
  EXPECT_EQ(dumped.format.scalar.name(), "float");
  EXPECT_EQ(read_at<float>(dumped.data, 4 * 255), out[255]);
}

TEST_F(Arguments, MistakesAreNamed) {
  EXPECT_THAT(why_not("values", {"arg c=1", "arg v=1"}), HasSubstr("big (ulong), r (real), item (Item)"));
  EXPECT_THAT(why_not("shared", {"arg small=local[8]"}), HasSubstr("--arg wide=local[BYTES]"));
  EXPECT_THAT(why_not("shared", {"arg small=8", "arg wide=local[8]"}), HasSubstr("small=8: a pointer to LDS"));
  EXPECT_THAT(why_not("shared", {"arg small=local[8]", "arg wide=local[70000]"}), HasSubstr("LDS"));
  EXPECT_THAT(why_not("gather", {"arg tabel=float[4]"}), HasSubstr("did you mean 'table'"));
  EXPECT_THAT(why_not("gather", {"arg 4=1"}), HasSubstr("no parameter"));
  EXPECT_THAT(why_not("gather", {"arg table=12"}), HasSubstr("table=12: a buffer is written"));
  EXPECT_THAT(why_not("gather", {"dump oot=x.npy"}), HasSubstr("did you mean 'out'"));
  EXPECT_THAT(why_not("values", {"arg c=int:1", "arg big=1", "arg r=1", "arg v=1", "arg item=1"}),
              HasSubstr("takes 1"));
  EXPECT_THAT(why_not("gahter", {}), HasSubstr("did you mean 'gather'"));
  EXPECT_THAT(why_not("", {}), HasSubstr("--kernel: values, shared, gather"));
}

}  // namespace
}  // namespace gcnsim::frontend
