#ifndef QCONV_TARGET_PROFILE_H_
#define QCONV_TARGET_PROFILE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/quant/encoding.h"
#include "converter/quant/rounding.h"
#include "converter/target/hazards.h"

namespace qconv {

enum class Evidence : uint8_t { kDocumented, kObserved, kAssumed };

inline std::string_view NameOf(Evidence evidence) {
  constexpr std::array kNames = {"documented", "observed", "assumed"};
  return kNames.at(static_cast<size_t>(evidence));
}

// The types that an op's second input may have, best first. Signed ones have zero point 0.
struct WeightTypes {
  std::vector<CodeType> per_tensor;
  std::vector<CodeType> per_channel;
  std::vector<CodeType> computed;  // when it is not a constant
};

// Combinations of attributes that the target computes correctly.
struct Forms {
  std::vector<std::map<std::string, std::string>> accepted;
  bool others_run_wrongly = false;  // rather than being refused
};

// An op is inexact if a tensor of it has this type, and a range narrower than this.
struct NarrowestGrid {
  CodeType type;
  double span;
};

// One thing that is known about a target, and how it is known. docs/profiles.md has the fields.
struct Fact {
  std::string id;
  std::string says;
  Evidence evidence = Evidence::kAssumed;
  std::string source;
  std::set<std::string, std::less<>> ops;  // empty: all

  std::set<std::string, std::less<>> after;  // the producers of the input at fault; empty: all

  bool integer = false;
  bool not_integer = false;
  bool runs_float = false;
  bool no_float = false;
  bool float16_casts = false;
  bool same_grid = false;
  bool clip_between_grids = false;
  bool one_axis_at_a_time = false;
  bool last_axis_only = false;
  bool spelled_out = false;
  bool narrow_weights_symmetric = false;
  bool grouped_per_tensor = false;
  bool forgets_input_clamp = false;
  bool barrier = false;
  bool drops_qdq_pairs = false;
  bool only_int8 = false;
  bool zero_centred = false;
  bool float_bias = false;
  bool absorbed_clamp = false;
  bool carries_grid = false;
  bool fuses_bias = false;
  bool quantizes_bias = false;
  bool reads_lpbq = false;
  bool fails_to_compile = false;
  bool may_run = false;
  std::optional<double> bias_wraps_up_to_bits;
  std::optional<Ties> ties;
  std::optional<std::vector<DType>> casts_from;
  std::optional<NarrowestGrid> narrowest_input;
  std::optional<NarrowestGrid> narrowest_output;
  std::optional<std::vector<CodeType>> activation_types;
  std::optional<Encoding> output_grid;
  std::optional<WeightTypes> weights;
  std::optional<Forms> forms;
  std::optional<double> max_rank;
  std::optional<double> max_dense_rank;  // if the second operand is a constant matrix, or a vector
  std::optional<double> max_inputs;
  std::optional<double> max_opset;
  std::optional<double> highest_code;
  std::optional<double> highest_lpbq_multiplier;
  std::optional<double> bias_limit;
  std::optional<double> min_multiplier;
  Hazard hazard = nullptr;

  bool AppliesTo(std::string_view op) const { return ops.empty() || ops.contains(op); }
  // `producer` is null for an input of the graph.
  bool AppliesAfter(const Node* producer) const {
    return after.empty() || (producer != nullptr && after.contains(producer->op));
  }
  // Whether the fact names a hazard, and the node has it.
  bool Endangers(const Graph& graph, const Node& node) const {
    const auto is_at_fault = [&](ValueId input) {
      return input != ValueId::kNone && AppliesAfter(graph.ProducerOf(input));
    };
    return hazard != nullptr && node.domain.empty() && AppliesTo(node.op) &&
           std::ranges::any_of(node.inputs(), is_at_fault) && hazard(graph, node);
  }
};

// The commands that take a converted model through one of the vendor's toolchains.
struct Toolchain {
  std::string name;
  std::vector<std::string> commands;
  std::vector<std::string> overrides_commands;  // for a float model and its encodings
};

// All that qconv knows about a target. Passes ask it for facts, and never test its name.
struct Profile {
  std::string name;
  std::string file;  // empty if it is built in
  std::string about;
  std::vector<std::string> socs;       // the chosen one first
  std::vector<std::string> frontends;  // the default first
  std::string frontend;                // the chosen one, if the target has any
  std::vector<std::string> rules;
  std::vector<Fact> facts;
  std::vector<Toolchain> toolchains;

  // The last fact about `op` that sets `field`: Find(&Fact::same_grid, "Reshape").
  template <typename T>
  const Fact* Find(T Fact::* field, std::string_view op = {}) const {
    const auto found = std::find_if(facts.rbegin(), facts.rend(), [&](const Fact& fact) {
      return static_cast<bool>(fact.*field) && fact.AppliesTo(op);
    });
    return found == facts.rend() ? nullptr : &*found;
  }

  // The fact that says that this hazard harms this node, if one does.
  const Fact* Against(Hazard hazard, const Graph& graph, const Node& node) const {
    const auto found = std::ranges::find_if(facts, [&](const Fact& fact) {
      return fact.hazard == hazard && fact.Endangers(graph, node);
    });
    return found == facts.end() ? nullptr : &*found;
  }
  bool runs_float() const { return Find(&Fact::runs_float) != nullptr; }
  Ties ties() const {
    const Fact* fact = Find(&Fact::ties);
    return fact ? *fact->ties : Ties::kToEven;
  }
};

}  // namespace qconv

#endif  // QCONV_TARGET_PROFILE_H_
