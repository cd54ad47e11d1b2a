#ifndef QCONV_PASSES_REPAIR_MASKS_H_
#define QCONV_PASSES_REPAIR_MASKS_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "converter/ops/registry.h"
#include "converter/rewrite/cautions.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// An attention mask is a huge number that makes Softmax ignore some scores. These are the tensors
// that it passes through on its way there.

// A grid that reaches past this number was not made for a tensor of 0 and 1.
inline constexpr double kBeyondASwitch = 1.5;

// Ranges are signed so that a masked element is negative: they are those of `sign` times the value.
struct MaskedValue {
  double sign = 1;
  Interval live = Interval::Empty();     // the elements that are not masked
  double depth = 0;                      // the lowest masked element
  double ceiling = Interval::kInfinity;  // a masked element at or below this has no weight
  // The masked operands, each with how a ceiling on this value becomes one on it: c * gain - shift.
  struct Source {
    ValueId value;
    double gain = 1;
    double shift = 0;
  };
  std::vector<Source> sources;
  std::vector<Assumption> assumptions;

  // The numbers that it must hold, with their own sign.
  Interval Needed() const { return live.Hull(Interval::Point(ceiling)) * Interval::Point(sign); }
};

struct Mask {
  NodeId softmax;
  int bits;                  // of the tensors around it
  std::set<ValueId> values;  // that lead to it
  std::string obstacle;      // why it cannot be repaired, if it cannot
};

struct Masks {
  std::vector<Mask> masks;  // only those that at least double a range
  std::map<ValueId, MaskedValue> values;
};

// A ceiling is low enough if all masked scores of a row together get under half a step of Softmax's
// output. That holds for any scores on their grid, given one score in the row that is not masked.
// A mask that rests on an assumption about one of the `disproved` tensors cannot be repaired.
Masks FindMasks(const Graph& graph, const OpRegistry& ops, const Cautions::Names& disproved);

}  // namespace qconv

#endif  // QCONV_PASSES_REPAIR_MASKS_H_
