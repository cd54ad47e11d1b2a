#include "converter/formats/aimet/encodings_reader.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

using testing::ElementsAre;

EncodingsFile Dictionary(const std::string& fields) {
  return ParseEncodings(R"({"activation_encodings": {"t": [{)" + fields + "}]}}").value();
}

const Encoding& GridOf(const EncodingsFile& file) {
  return std::get<Encoding>(file.entries.at(0).form);
}

TEST(Encodings, EveryLayoutGivesTheSameGrid) {
  for (
      const char* json : {
          R"({"activation_encodings": {"t": [{"bitwidth": 8, "min": -1.0, "max": 4.1, "scale": 0.02, "offset": -50.0}]}})",
          R"({"version": "1.0.0", "param_encodings": {"t": [{"dtype": " Int ", "bitwidth": 8, "is_symmetric": "False", "scale": 0.02, "offset": -50}]}})",
          R"({"activation_encodings": {"t": [{"bitwidth": "8", "min": -1, "max": "4.1"}]}, "param_encodings": {}})",
          R"({"activation_encodings": [{"name": "t", "enc_type": "PER_TENSOR", "dtype": "INT", "bw": 8, "is_sym": false, "scale": [0.02], "offset": [-50.0]}]})",
          R"({"version": "2.1.0", "encodings": [{"name": "t", "output_dtype": "uint8", "y_scale": 0.02, "y_zero_point": 50, "axis": null}]})",
          R"({"encodings": [{"name": "t", "output_dtype": "int8", "y_scale": 0.02, "y_zero_point": -78}], "producer": {}})",
          R"({"t": [{"bitwidth": 8, "scale": 0.02, "offset": -50}]})",
      }) {
    SCOPED_TRACE(json);
    const EncodingsFile file = ParseEncodings(json).value();
    EXPECT_TRUE(GridOf(file).SameGrid(Encoding::PerTensor({8, false}, 0.02F, 50).value()));
    EXPECT_THAT(file.diagnostics, ElementsAre());
  }
}

TEST(Encodings, ReadsChannelsAndTheirAxis) {
  const EncodingsFile old = ParseEncodings(R"({"param_encodings": {"w": [
      {"bitwidth": 4, "scale": 1, "offset": -8}, {"bitwidth": 4, "scale": 2, "offset": -7}]}})")
                                .value();
  EXPECT_THAT(GridOf(old).scales(), ElementsAre(1, 2));
  EXPECT_THAT(GridOf(old).zero_points(), ElementsAre(8, 7));
  const EncodingsFile recent =
      ParseEncodings(
          R"({"encodings": [{"name": "w", "output_dtype": "int8", "y_scale": [1, 2], "axis": -1}]})")
          .value();
  EXPECT_THAT(GridOf(recent).zero_points(), ElementsAre(0, 0));
  EXPECT_EQ(recent.entries[0].stated_axis, -1);
}

TEST(Encodings, ALoneScaleOrOffsetThatIsNotUsedIsReported) {
  const std::string range = R"("bitwidth": 8, "min": -1, "max": 4.1, )";
  for (const char* agreeing : {R"("scale": 0.02)", R"("offset": -50)"})
    EXPECT_THAT(Dictionary(range + agreeing).diagnostics, ElementsAre());
  for (const char* other : {R"("scale": 0.1)", R"("offset": -49)"})
    EXPECT_EQ(Dictionary(range + other).diagnostics.size(), 1);
}

TEST(Encodings, EntriesOfTwoWidthsDiffer) {
  const FileEntry narrow = Dictionary(R"("bitwidth": 8)").entries.at(0);
  EXPECT_TRUE(narrow.SameForm(narrow));
  EXPECT_FALSE(narrow.SameForm(Dictionary(R"("bitwidth": 16)").entries.at(0)));
}

TEST(Encodings, A32BitBiasIsSigned) {
  const EncodingsFile file = Dictionary(R"("bitwidth": 32, "scale": 1e-9, "offset": -2147483648)");
  EXPECT_EQ(GridOf(file).type(), kBiasType);
  EXPECT_EQ(GridOf(file).zero_point(), 0);
}

TEST(Encodings, FloatAndWidthOnlyEntriesHaveNoGrid) {
  EXPECT_EQ(
      std::get<KeepFloat>(Dictionary(R"("bitwidth": 16, "dtype": "float")").entries[0].form).dtype,
      DType::kFloat16);
  EXPECT_EQ(
      std::get<Unspecified>(Dictionary(R"("bitwidth": 16, "dtype": "int")").entries[0].form).bits,
      16);
}

TEST(Encodings, SaysWhichFieldWonAContradiction) {
  for (const auto& [fields, zero_point] : {
           std::pair(R"("min": -1, "max": 9, "offset": -50)", 50),
           {R"("min": -1, "max": 4.1, "offset": 49)", 50},
           {R"("min": -2.56, "max": 2.54, "offset": 0, "is_symmetric": "True")", 128},
       }) {
    const EncodingsFile file =
        Dictionary(absl::StrCat(R"("bitwidth": 8, "scale": 0.02, )", fields));
    EXPECT_EQ(GridOf(file).zero_point(), zero_point) << fields;
    EXPECT_THAT(file.diagnostics,
                ElementsAre(testing::Field(&Diagnostic::code, Code::kContradictoryEntry)));
  }
}

TEST(Encodings, SkipsNothingInSilence) {
  const EncodingsFile file =
      ParseEncodings(
          R"({"output_encodings": {"u": []}, "activation_encodings": {"t": [{"bitwidth": 8, "scael": 1}]}})")
          .value();
  ASSERT_EQ(file.diagnostics.size(), 2);
  EXPECT_THAT(file.diagnostics[0].cause, testing::HasSubstr("output_encodings"));
  EXPECT_THAT(file.diagnostics[1].cause, testing::HasSubstr("scael"));
}

TEST(Encodings, CommentsAndTrailingCommasArePassedOver) {
  const auto file = ParseEncodings(R"(// edited "by hand
    {"encodings": [  # the only one
      {"name": "a//b,]#\"/*", "bw": 8, /* "scale": [9], */ "scale": [0.5,], "offset": [-3], },
    ]} // end)");
  ASSERT_THAT(file, IsOk());
  EXPECT_EQ(file->entries.at(0).name, R"(a//b,]#"/*)");
  EXPECT_EQ(std::get<Encoding>(file->entries.at(0).form).ToString(),
            "uint8, scale 0.5, zero point 3");
}

TEST(Encodings, ErrorsNameTheEntryAndTheCause) {
  for (const auto& [fields, cause] : {
           std::pair(R"("bw": 8, "scale": [NaN], "offset": [0])", "entry 't': the scale is nan"),
           {R"("bw": 8, "scale": [0], "offset": [0])", "must be positive"},
           {R"("bw": 8, "scale": [1], "offset": [-0.5])", "whole number"},
           {R"("bw": 8, "scale": [1], "offset": [-300])", "outside uint8"},
           {R"("bw": 8, "scale": [1, 2, 3], "offset": [0, 0])", "3 scales and 2 zero points"},
           {R"("bw": 8, "scale": [1])", "no 'offset'"},
           {R"("bw": 64, "scale": [1], "offset": [0])", "from 2 to 32"},
           {R"("bw": 4, "enc_type": "VECTOR")", "'vector' are not supported"},
           {R"("bw": 8, "enc_type": "LPBQ", "block_size": 2)", "no 'per_block_int_scale'"},
           {R"("bw": 4, "enc_type": "PER_BLOCK", "scale": [1], "offset": [0])", "no 'block_size'"},
           {R"("output_dtype": "int4", "block_size": 2, "y_scale": [[1, 2], [3]])",
            "differ in length"},
           {R"("output_dtype": "float8e4m3fn", "y_scale": 1)", "float8e4m3fn is not supported"},
           {R"("bw": 8 "scale": [1])", "not valid JSON"},
       }) {
    EXPECT_THAT(ParseEncodings(absl::StrCat(R"({"encodings": [{"name": "t", )", fields, "}]}")),
                FailsWith(cause));
  }
  EXPECT_THAT(ParseEncodings(R"({"activation_encodings": {"conv": {"input": {"0": {}}}}})"),
              FailsWith("keyed by PyTorch module"));
  EXPECT_THAT(ParseEncodings(R"({"version": "1.0.0"})"), FailsWith("no encodings"));
}

}  // namespace

}  // namespace qconv
