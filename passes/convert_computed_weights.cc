#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "converter/quant/grids.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// The numbers that an operand can hold. A mere change of grid adds none.
Interval Reach(const Graph& graph, ValueId id) {
  const Interval range = graph.value(id).encoding()->range();
  const Node* producer = graph.ProducerOf(id);
  const bool passes_on = producer != nullptr && (producer->Is(kRequantize) || producer->Is("Clip"));
  const bool has_source = passes_on && graph.value(producer->input(0)).encoding() != nullptr;
  return has_source ? Reach(graph, producer->input(0)).ClampedTo(range) : range;
}

absl::Status Convert(Rewriter& rewriter, const Fact& fact, NodeId id) {
  const Graph& graph = rewriter.graph();
  const Node& node = graph.node(id);
  const Value& operand = graph.value(node.input(1));
  const Encoding& grid = *operand.encoding();
  const Encoding* first = graph.value(node.input(0)).encoding();
  const Interval reach = Reach(graph, node.input(1));

  const bool too_narrow =
      rewriter.profile().Find(&Fact::narrow_weights_symmetric, node.op) != nullptr &&
      first != nullptr && grid.type().bits < first->type().bits && !grid.symmetric();
  const int wanted_bits = too_narrow ? first->type().bits : grid.type().bits;
  CodeType type{.bits = 0, .is_signed = true};
  for (const CodeType listed : fact.weights->computed) {
    if (listed.is_signed && listed.bits <= wanted_bits)
      type.bits = std::max(type.bits, listed.bits);
  }
  const int64_t highest =
      HighestCode(rewriter.profile(), node.op, type.bits == 0 ? grid.type() : type);
  const bool codes_fit = type.bits == grid.type().bits && grid.symmetric() &&
                         reach.hi / grid.scale() < static_cast<double>(highest) + 0.5;
  if (TakesComputedWeight(*fact.weights, grid) && !too_narrow &&
      (codes_fit || !grid.type().is_signed))
    return absl::OkStatus();
  if (type.bits == 0) {
    rewriter.Decline(
        id, "no-such-type",
        absl::StrCat("the target takes no computed operand of ", wanted_bits, " bits or fewer"));
    return absl::OkStatus();
  }

  const double scale = CentredScale(reach, type.min(), highest);
  ABSL_ASSIGN_OR_RETURN(
      const Encoding centred,
      codes_fit ? grid.WithSign(true) : Encoding::PerTensor(type, static_cast<float>(scale), 0));
  if (type.bits < grid.type().bits) {
    rewriter.Report(
        {Code::kApproximation, operand.name,
         absl::StrFormat(
             "as the second operand of a %s it has only %d bits on this target, in steps of %.3g",
             node.op, type.bits, scale),
         "simulate with the configuration of this generation, to see the cost"});
  }
  Edit edit = rewriter.Begin(codes_fit ? EditClass::kExact : EditClass::kRegrid,
                             "converted a computed second operand to a signed, symmetric encoding");
  edit.Cite(fact);
  const Node* producer = graph.ProducerOf(node.input(1));
  if (grid.type() == type && producer != nullptr && producer->Is(kRequantize)) {
    edit.Regrid(node.input(1), centred, Origin::kTarget, fact.id);
  } else {
    edit.Rewire({id, 1},
                edit.Add({std::string(kRequantize), {node.input(1)}}, operand.name + "_signed",
                         QuantState::On(centred, Origin::kTarget, fact.id)));
  }
  return rewriter.Commit(std::move(edit));
}

}  // namespace

// A MatMul treats its second operand as a weight even if it is computed, and takes fewer types
// there.
absl::Status ConvertComputedWeights(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    const Fact* fact = node.has_input(1)
                           ? ComputedWeightFact(rewriter.profile(), rewriter.ops(), graph, {id, 1})
                           : nullptr;
    const Encoding* grid = fact ? graph.value(node.input(1)).encoding() : nullptr;
    return grid != nullptr && grid->per_tensor() ? Convert(rewriter, *fact, id) : absl::OkStatus();
  });
}

}  // namespace qconv
