#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_replace.h"
#include "converter/base/text_file.h"
#include "converter/cases/case_runner.h"
#include "tests/support/builtins.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

std::vector<std::string> CaseFiles() {
  std::vector<std::string> files;
  std::error_code error;
  for (const auto& item : std::filesystem::recursive_directory_iterator("tests/cases", error)) {
    if (item.path().extension() == ".yaml") files.push_back(item.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string NameOfCase(const testing::TestParamInfo<std::string>& info) {
  return absl::StrReplaceAll(info.param,
                             {{"tests/cases/", ""}, {".yaml", ""}, {"/", "__"}, {"-", "_"}});
}

absl::Status RunCase(const std::string& text, const std::string& file) {
  return qconv::RunCase(text, file, {Builtins().passes, Builtins().rules, Builtins().targets});
}

class PassCase : public testing::TestWithParam<std::string> {};

TEST_P(PassCase, Holds) {
  const absl::Status status = RunCase(ReadTextFile(GetParam()).value(), GetParam());
  EXPECT_TRUE(status.ok()) << status.message();
}

// GoogleTest fails a suite with no cases, so running from the wrong folder cannot pass.
INSTANTIATE_TEST_SUITE_P(All, PassCase, testing::ValuesIn(CaseFiles()), NameOfCase);

TEST(CaseRunner, RefusesEachKindOfWrongExpectation) {
  const std::string start = R"(
run: [remove-no-ops]
graph: "g (float[2] x) => (float[2] y) { a = Identity(x) y = Neg(a) }"
encodings: {x: {type: uint8, scale: 0.5}}
)";
  const std::string right =
      start + R"(expect: "g (float[2] x) => (float[2] y) { y = Neg(x) }")" + "\n";
  EXPECT_THAT(RunCase(right, "case"), IsOk());
  EXPECT_THAT(RunCase(start + "expect: unchanged", "case"), FailsWith("has changed"));
  EXPECT_THAT(RunCase(absl::StrReplaceAll(right, {{"Neg(x)", "Abs(x)"}}), "case"),
              FailsWith("expected 'y'"));
  EXPECT_THAT(RunCase(right + "expect_encodings: {x: {type: uint8, scale: 0.25}}", "case"),
              FailsWith("scale 0.5"));
  EXPECT_THAT(RunCase(right + "expect_ledger: {x: moved}", "case"), FailsWith("is kept"));
  EXPECT_THAT(RunCase(right + "expect_declines: [inner-encoding]", "case"), FailsWith("found []"));
}

}  // namespace

}  // namespace qconv
