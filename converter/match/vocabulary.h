#ifndef QCONV_MATCH_VOCABULARY_H_
#define QCONV_MATCH_VOCABULARY_H_

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// Rules hold no expressions. They call functions by name, and these are the functions.

// A captured value, a captured attribute, a number written in the rule, or a capture of another
// spelling.
using Argument = std::variant<ValueId, Attribute, double, std::monostate>;

struct Arguments {
  const Graph& graph;
  std::vector<Argument> items;

  bool is_unbound(size_t index) const {
    return index < items.size() && std::holds_alternative<std::monostate>(items[index]);
  }
  // Null, or absent, if that argument is missing or of another kind.
  const Value* value(size_t index) const;
  std::optional<double> number(size_t index) const;  // written in the rule, or a captured attribute
  // The shape of a value, which may hold dynamic sizes.
  std::optional<Shape> shape(size_t index) const;
  // The numbers of a small constant, as the simulation sees them.
  std::optional<Tensor> constant(size_t index) const;
};

using Condition = std::function<bool(const Arguments&)>;

// Gives an attribute; one that holds a Constant can also serve as an operand. Nothing means that
// the rule does not apply.
using Builder = std::function<std::optional<Attribute>(const Arguments&)>;

struct Vocabulary {
  std::map<std::string, Condition> constraints;
  std::map<std::string, Builder> builders;
};

Vocabulary BuiltinVocabulary();
// The parts of it, one a file.
void AddReductionWords(Vocabulary& vocabulary);
void AddShapeWords(Vocabulary& vocabulary);

// Constants in a model are float32, and often written to fewer digits. A wider tolerance would
// show as an error of whole steps at 16 bits.
inline constexpr double kConstantTolerance = 1e-5;

}  // namespace qconv

#endif  // QCONV_MATCH_VOCABULARY_H_
