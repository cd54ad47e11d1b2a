#include "converter/compare/accuracy.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "converter/base/limits.h"
#include "converter/base/mapped_file.h"
#include "converter/base/status.h"
#include "converter/base/text.h"
#include "converter/base/text_file.h"
#include "converter/formats/numpy/npy.h"
#include "converter/formats/numpy/npz.h"

namespace qconv {
namespace {

absl::StatusOr<std::vector<int64_t>> WholeNumbers(const Tensor& array) {
  if (array.Cast(DType::kInt64).ToDoubles() != array.ToDoubles())
    return BadInput("labels must be whole numbers");
  return array.ToInts();
}

absl::StatusOr<std::vector<int64_t>> ParseLabels(std::string_view bytes) {
  if (bytes.starts_with(kNpyMagic)) {
    ABSL_ASSIGN_OR_RETURN(const Tensor array, ParseNpy(bytes));
    return WholeNumbers(array);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string text, DecodeText(std::string(bytes)));
  std::vector<int64_t> labels;
  // numpy.savetxt writes 3 as 3.000000000000000000e+00, and a header as a comment.
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    for (const std::string_view word : absl::StrSplit(line.substr(0, line.find('#')),
                                                      absl::ByAnyChar(" \t,"), absl::SkipEmpty())) {
      double number = 0;
      if (!absl::SimpleAtod(word, &number) || number != std::trunc(number) ||
          std::abs(number) > kMostElements) {
        return BadInput(Quoted(word.substr(0, 40)),
                        " is not a class number; give one for each sample");
      }
      labels.push_back(static_cast<int64_t>(number));
    }
  }
  return labels;
}

bool HoldsScores(const Tensor& answer) {
  return IsFloat(answer.dtype()) || BitsOf(answer.dtype()) <= 16;
}

std::vector<int64_t> ClassesOf(const Tensor& answer) {
  if (!HoldsScores(answer)) return answer.ToInts();
  const std::vector<double> scores = answer.ToDoubles();
  const int64_t length = answer.rank() == 0 ? 1 : answer.shape().back();
  std::vector<int64_t> classes;
  for (auto row = scores.begin(); row != scores.end(); row += length)
    classes.push_back(std::max_element(row, row + length) - row);
  return classes;
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> ReadLabels(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const auto file, Within(path, MappedFile::Open(path)));
  if (!file->bytes().starts_with("PK")) return Within(path, ParseLabels(file->bytes()));
  ABSL_ASSIGN_OR_RETURN(const NamedTensors arrays, ReadNpz(path));
  if (arrays.size() != 1)
    return BadInput(path, ": it holds ", arrays.size(), " arrays; save the labels alone");
  return Within(path, WholeNumbers(arrays.begin()->second));
}

absl::StatusOr<double> TopOneAccuracy(const std::vector<Tensor>& answers,
                                      const std::vector<int64_t>& labels) {
  std::vector<int64_t> classes;
  for (const Tensor& answer : answers) {
    if (!answer.has_value()) {
      return BadInput(
          "a side lacks the model's first output, so there is nothing to hold the labels to");
    }
    std::ranges::copy(ClassesOf(answer), std::back_inserter(classes));
  }
  if (classes.size() != labels.size() || labels.empty()) {
    return BadInput("there are ", Counted(std::ssize(labels), "label"), " for ",
                    Counted(std::ssize(classes), "answer"), "; give one for each");
  }
  const Tensor& first = answers.front();
  const int64_t count = first.rank() == 0 ? 1 : first.shape().back();
  const auto stray = std::ranges::find_if(
      labels, [&](int64_t label) { return label < 0 || (HoldsScores(first) && label >= count); });
  if (stray != labels.end()) {
    return BadInput("label ", stray - labels.begin() + 1, " is ", *stray,
                    ", which is no class of the model; its classes start at 0",
                    HoldsScores(first) ? absl::StrCat(", and the last class is ", count - 1) : "");
  }
  int64_t right = 0;
  for (size_t i = 0; i < labels.size(); ++i) right += static_cast<int>(classes[i] == labels[i]);
  return static_cast<double>(right) / static_cast<double>(labels.size());
}

}  // namespace qconv
