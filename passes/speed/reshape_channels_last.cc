#include <cstdint>
#include <vector>

#include "passes/builtin.h"
#include "passes/support/common_edits.h"
#include "passes/support/replacement.h"
#include "passes/support/views.h"

namespace qconv {
namespace {

std::vector<int64_t> ChannelsLast(int64_t rank) {
  std::vector<int64_t> order = Progression(1, rank);
  order.front() = 0;
  order.back() = 1;
  return order;
}

std::vector<int64_t> ChannelsFirst(int64_t rank) {
  std::vector<int64_t> order = Progression(-1, rank);
  order[0] = 0;
  order[1] = rank - 1;
  return order;
}

bool MergesAxesOfVolume(const Graph& graph, const Node& reshape) {
  if (!IsPlainlyQuantized(graph, reshape) ||
      !ShareGrid(graph.value(reshape.input(0)), graph.value(reshape.output())))
    return false;
  const Shape& before = *graph.value(reshape.input(0)).type.shape;
  const Value& output = graph.value(reshape.output());
  const Shape& after = *output.type.shape;
  return before.size() == 5 && after.size() >= 3 && before[0] == after[0] &&
         before[1] == after[1] && output.has_one_reader() &&
         graph.node(output.uses.begin()->node).op.ends_with("Pool");
}

}  // namespace

// Before: y = GlobalAveragePool(Reshape(x[1,64,4,8,8], [1,64,256]))
// After:  y = GlobalAveragePool(Transpose(Reshape(Transpose(x), [1,256,64])))
//
// The target keeps the channels last. These Transposes cancel the two that its importer would add.
absl::Status ReshapeChannelsLast(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, "Reshape", [&](NodeId id, const Node& reshape) {
    if (!MergesAxesOfVolume(graph, reshape)) return absl::OkStatus();
    Replacement moved(rewriter, id, EditClass::kExact,
                      "merged the axes of a volume with its channels last");
    const Shape& shape = moved.ShapeOf(reshape.output());
    const ValueId last = AddTranspose(moved, reshape.input(0), ChannelsLast(5));
    const ValueId merged =
        AddReshape(moved, last, Taken<int64_t>(shape, ChannelsLast(std::ssize(shape))));
    return moved.Commit({"Transpose", {merged}, {}, {{"perm", ChannelsFirst(std::ssize(shape))}}});
  });
}

}  // namespace qconv
