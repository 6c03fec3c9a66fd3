#include <nlohmann/json.hpp>

#include "tests/support/assembler.h"
#include "tests/tools/program_test.h"

namespace gcnsim::test {
namespace {

class ListedCode : public ProgramTest {
 protected:
  static inline const std::string kLoop = R"(
      s_mov_b32 s20, 3
      s_mov_b32 s21, 0
    again:
      s_add_u32 s21, s21, s20
      s_sub_u32 s20, s20, 1
      s_cmp_eq_u32 s20, 0
      s_cbranch_scc1 done
      s_branch again
    done:
      v_mov_b32 v1, s21
  )";  // and the s_endpgm that gcnsim adds

  ListedCode() { write("loop.s", kLoop); }

  // Of `disasm`, and of a profile.
  std::vector<nlohmann::json> listings() const {
    return {json("disasm loop.s")["instructions"], json("run loop.s --global 64 --profile")["profile"]["instructions"]};
  }

  static nlohmann::json column(const nlohmann::json& rows, const std::string& key) {
    nlohmann::json values;
    for (const nlohmann::json& row : rows) values.push_back(row.at(key));
    return values;
  }
};

TEST_F(ListedCode, CountsLiveSgprs) {
  for (const nlohmann::json& rows : listings())
    EXPECT_EQ(column(rows, "live_sgprs"), "[1, 2, 2, 2, 2, 2, 2, 1, 0]"_json);
  EXPECT_EQ(json("disasm loop.s")["peak_live_sgprs"], 2);
  EXPECT_THAT(prose("disasm loop.s"), testing::ContainsRegex(R"(Live SGPRs +2 at the peak.* 1\* +1 +v_mov_b32)"));
}

TEST_F(ListedCode, BranchesNameLabelsThatAssembleToTheSameBytes) {
  for (const nlohmann::json& rows : listings()) {
    EXPECT_EQ(column(rows, "label"), R"([null, null, ".L1", null, null, null, null, ".L2", null])"_json);
    EXPECT_EQ(column(rows, "branch_target"), "[null, null, null, null, null, 28, 8, null, null]"_json);
    EXPECT_EQ(rows[6]["text"], "s_branch .L1");
    std::string text;
    for (const nlohmann::json& row : rows) {
      if (!row["label"].is_null()) text += row["label"].get<std::string>() + ":\n";
      text += row["text"].get<std::string>() + '\n';
    }
    EXPECT_EQ(assemble(target_named("gfx906"), text), assemble(target_named("gfx906"), kLoop + "s_endpgm"));
  }
}

}  // namespace
}  // namespace gcnsim::test
