// Before: y = Max(a, a)
// After:  y = Max(a, lowest), where lowest is the least number of a's grid
//
// Both give a, so a barrier stays a barrier. A Min gets the greatest number of the grid.

#include <utility>

#include "converter/rewrite/remedy.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

bool ReadsOneTensorTwice(const Site& site) {
  return site.node.inputs().size() == 2 && site.node.input(0) == site.node.input(1);
}

absl::Status SeparateOperands(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Encoding* grid = site.InputGrid();
  if (grid == nullptr || !grid->per_tensor()) return absl::OkStatus();
  const bool is_max = site.node.Is("Max");
  const Tensor end = Tensor::FloatScalar(is_max ? grid->range().lo : grid->range().hi);
  Edit edit = rewriter.Begin(EditClass::kExact,
                             "put the end of a tensor's range in place of its second reading");
  edit.Cite(*violation.fact);
  edit.Rewire({site.id, 1}, edit.AddConstant(site.Input().name + (is_max ? "_lowest" : "_highest"),
                                             Constant(end), CopiedFrom(site.Input())));
  return rewriter.Commit(std::move(edit));
}

}  // namespace

Legalisation RepeatedOperands() {
  return {{{.name = "repeated-operand", .hazard = ReadsOneTensorTwice}},
          Remedy{"separate-operands",
                 "Gives a Max or Min of a tensor with itself a constant as its second operand",
                 {"repeated-operand"},
                 {"Max", "Min"},
                 SeparateOperands}};
}

}  // namespace qconv
