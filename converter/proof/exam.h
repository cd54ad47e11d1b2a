#ifndef QCONV_PROOF_EXAM_H_
#define QCONV_PROOF_EXAM_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/proof/deviation.h"
#include "converter/proof/runner/runner.h"

namespace qconv {

// What is wrong with a part on the target. Later ones are worse.
enum class Symptom : uint8_t { kNone, kRough, kLeavesIntegers, kWrong, kFails };

inline std::string_view NameOf(Symptom symptom) {
  constexpr std::array kNames = {"none", "inexact", "not_integer", "wrong", "fails"};
  return kNames.at(static_cast<size_t>(symptom));
}

// What the runner made of one part.
struct Exam {
  Symptom symptom = Symptom::kNone;
  bool was_run = false;  // and not only compiled
  std::string failure;
  std::string unjudged;  // why nothing can be said of it, if that is so
  Placement placement;
  bool strays = false;                // an op leaves integers, and none was known to
  std::vector<Deviation> deviations;  // of the outputs, sample after sample
  std::vector<Trace> outputs;         // by sample
  std::vector<Deviation> inner;       // of every op by itself, if they were exposed

  bool passed() const { return symptom == Symptom::kNone && unjudged.empty(); }
  // In decibels: the worst float output, on the samples that are not loud.
  std::optional<double> WorstQuietDecibels() const;
  // "computes it at 12.3 dB", to follow the runner's name.
  std::string Describe() const;
};

// The worst grade, and then the lowest ratio. Null if there is none.
const Deviation* WorstOf(const std::vector<Deviation>& deviations);

// Whether a faster form of a part is as good as the form that it would replace.
bool IsAsGood(const Exam& faster, const Exam& baseline);

// Whether the outputs would still be as good with these errors on top of the baseline's.
bool CanBear(const Exam& baseline, const std::map<std::string, NoiseMeter>& losses);

// As IsAsGood, by the largest error on any sample. A lost clamp may move only a few numbers.
bool IsAsGoodAtPeaks(const Exam& faster, const Exam& baseline);

}  // namespace qconv

#endif  // QCONV_PROOF_EXAM_H_
