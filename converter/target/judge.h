#ifndef QCONV_TARGET_JUDGE_H_
#define QCONV_TARGET_JUDGE_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "converter/analysis/ranges.h"
#include "converter/ops/registry.h"
#include "converter/target/profile.h"
#include "converter/target/violation.h"

namespace qconv {

struct Site;
class Judge;

// One kind of rule that a target may have. It has exactly one of the three tests.
struct Constraint {
  std::string_view name;
  Violations (*at_node)(const Site&) = nullptr;
  Violations (*at_tensor)(Judge&, ValueId) = nullptr;
  // A shape of graph. It is a fault at the ops of each fact that names it as its `hazard`.
  bool (*hazard)(const Site&) = nullptr;
};

// Stands for the name of every constraint that is a hazard.
inline constexpr std::string_view kAnyHazard = "hazard";

// The one judge of what a target accepts. Lowering, the final check, the summary, `qconv check` and
// plugins all ask it. The graph may be edited while it lives.
class Judge {
 public:
  using Names = std::span<const std::string_view>;

  Judge(const Profile& profile, const OpRegistry& ops, const Graph& graph)
      : profile_(profile), ops_(ops), graph_(graph) {}

  // Of the constraints that are named, or of all; the worst first. A node answers for its outputs,
  // and for the inputs and constants that it is the first to read.
  Violations ViolationsAt(NodeId id, Names only = {});
  Violations ViolationsAt(ValueId id, Names only = {});

  // Those to tell the user of. Once a node leaves integers, its other faults do not matter.
  Violations Decisive(NodeId id);

  const Profile& profile() const { return profile_; }
  const OpRegistry& ops() const { return ops_; }
  const Graph& graph() const { return graph_; }
  RangeAnalysis& ranges() { return ranges_ ? *ranges_ : ranges_.emplace(graph_, ops_); }

 private:
  const std::vector<const Fact*>& HazardsOf(const std::string& op);

  const Profile& profile_;
  const OpRegistry& ops_;
  const Graph& graph_;
  std::optional<RangeAnalysis> ranges_;
  std::map<std::string, std::vector<const Fact*>> hazards_;  // by op
};

// A node under judgement. Its tensors may lack grids, and their shapes may be unknown.
struct Site {
  Site(Judge& owner, NodeId node_id)
      : judge(owner),
        profile(owner.profile()),
        ops(owner.ops()),
        graph(owner.graph()),
        id(node_id),
        node(graph.node(id)) {}

  const Value& Input(int index = 0) const { return graph.value(node.input(index)); }
  const Value& Output() const { return graph.value(node.output()); }
  // Null if the tensor is absent, or has none.
  const Encoding* InputGrid(int index = 0) const { return graph.GridOf(node.input(index)); }
  const Encoding* OutputGrid() const { return graph.GridOf(node.output()); }
  // 0 without a grid.
  int OutputBits() const { return OutputGrid() != nullptr ? OutputGrid()->type().bits : 0; }
  // Empty if unknown.
  Shape InputShape(int index = 0) const { return Input(index).type.shape.value_or(Shape()); }

  // The float data inputs, then the float outputs. A weight is not among them, even if computed.
  std::vector<ValueId> Activations() const;
  // The fact that restricts this operand, if it is a weight that is computed at run time.
  const Fact* ComputedWeightFact(int operand) const;

  template <typename T>
  const Fact* Find(T Fact::* field) const {
    return node.domain.empty() ? profile.Find(field, node.op) : nullptr;
  }

  Judge& judge;
  const Profile& profile;
  const OpRegistry& ops;
  const Graph& graph;
  NodeId id;
  const Node& node;
};

}  // namespace qconv

#endif  // QCONV_TARGET_JUDGE_H_
