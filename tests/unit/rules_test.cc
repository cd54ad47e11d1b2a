#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converter/base/text.h"
#include "converter/base/text_file.h"
#include "converter/cases/workbench.h"
#include "converter/match/apply.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

constexpr std::string_view kRule = R"(version: 1
rule: two-softmaxes
why: a test
match: |
  inner = Softmax<axis: int = @along>(x)
  y = Log(inner)
where:
  - is_wide(x, 3)
replace: |
  y = LogSoftmax<axis: int = @along>(x)
class: unround
inner_encodings: refuse
)";

absl::StatusOr<Rule> RuleWith(std::string_view old_text = {}, std::string_view new_text = {}) {
  Vocabulary vocabulary;
  vocabulary.constraints["is_wide"] = [](const Arguments& arguments) {
    return static_cast<double>(arguments.value(0)->type.shape->back()) >= arguments.number(1);
  };
  return ParseRule(absl::StrReplaceAll(kRule, {{old_text, new_text}}), "rule.yaml", vocabulary);
}

std::unique_ptr<Workbench> Applied(int width, const std::string& encodings) {
  auto bench = Workbench::Load(absl::StrCat("g (float[2,", width, "] x) => (float[2,", width,
                                            "] y) { s = Softmax<axis = 0>(x) y = Log(s) }"),
                               encodings)
                   .value();
  const Rule rule = RuleWith().value();
  Rewriter rewriter = bench->rewriter();
  EXPECT_TRUE(ApplyRules({&rule}, rewriter).ok());
  return bench;
}

TEST(Rules, MeanTheSameHoweverTheyAreSaved) {
  const std::string saved = absl::StrReplaceAll(
      kRule, {{"\n  ", "\r\t"}, {"\n", "\r\n"}, {"unround", "EXACT"}, {": 1", ": \"1\""}});
  const Rule rule = RuleWith(kRule, DecodeText("\xEF\xBB\xBF" + saved).value()).value();
  EXPECT_EQ(rule.edit_class, EditClass::kExact);
  EXPECT_EQ(rule.spellings.size(), 2);
  EXPECT_EQ(rule.constraints.at(0).text, "is_wide(x, 3)");
}

TEST(Rules, CarryACapturedAttributeAndCallAnAddedConstraint) {
  const auto hit = Applied(3, "{}");
  const Node& node = *hit->graph().ProducerOf((*hit)["y"]);
  EXPECT_EQ(node.op, "LogSoftmax");
  EXPECT_EQ(*node.Find<int64_t>("axis"), 0);
  EXPECT_EQ(Applied(2, "{}")->journal.declines.at(0).reason,
            "two-softmaxes: is_wide(x, 3) does not hold");
}

TEST(Rules, MayRefuseInnerEncodings) {
  const auto bench = Applied(3, "{s: {type: uint8, scale: 0.004}}");
  EXPECT_TRUE(bench->journal.edits.empty());
  EXPECT_EQ(bench->journal.declines.at(0).code, "inner-encoding");
}

TEST(Rules, MistakesAreRefusedWithTheirLine) {
  EXPECT_THAT(RuleWith("version: 1", "version: 2"),
              FailsWith("rule.yaml:1: this qconv reads versions up to 1"));
  EXPECT_THAT(RuleWith("where:", "were:"), FailsWith("rule.yaml:7: unknown key 'were'"));
  EXPECT_THAT(RuleWith("is_wide(x", "is_tall(x"), FailsWith("rule.yaml:8: there is no 'is_tall'"));
  EXPECT_THAT(RuleWith("is_wide(x", "is_wide(z"), FailsWith("captures no 'z'"));
  EXPECT_THAT(RuleWith("Log(inner)", "Log(x)"), FailsWith("'inner' does not lead to 'y'"));
  EXPECT_THAT(RuleWith("Log(inner)", "Logg(inner)"), FailsWith("no op 'Logg'"));
  EXPECT_THAT(RuleWith("@along>(x)\nclass", "@along>(inner)\nclass"),
              FailsWith("'inner' is not an input"));
  EXPECT_THAT(RuleWith("inner_encodings: refuse", ""), FailsWith("'inner_encodings' is missing"));
}

}  // namespace

}  // namespace qconv
