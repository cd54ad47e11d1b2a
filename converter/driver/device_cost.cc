#include "converter/driver/device_cost.h"

#include <map>

#include "converter/analysis/clamps.h"

namespace qconv {

DeviceCost CountCosts(const Graph& input, const Graph& final, const OpRegistry& ops) {
  std::map<EntryId, int> given_bits;
  for (const ValueId id : input.Values()) {
    if (const Encoding* grid = input.GridOf(id))
      given_bits[input.value(id).quant.entry] = grid->type().bits;
  }
  given_bits.erase(EntryId::kNone);
  DeviceCost cost;
  for (const NodeId id : final.Nodes()) {
    const Node& node = final.node(id);
    cost.barriers += static_cast<int>(IsBarrier(final, node));
    cost.conversions += static_cast<int>(node.Is(kRequantize));
    for (const Use use : ops.FloatOperands(final, id, Role::kWeight)) {
      const Value& weight = final.value(node.operands[use.operand]);
      const auto given = given_bits.find(weight.quant.entry);
      if (weight.encoding() != nullptr && given != given_bits.end() &&
          weight.encoding()->type().bits > given->second)
        ++cost.widened_weights;
    }
  }
  return cost;
}

}  // namespace qconv
