#ifndef QCONV_IR_NODE_H_
#define QCONV_IR_NODE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "converter/ir/constant.h"
#include "converter/ir/ids.h"

namespace qconv {

class Graph;

// The body of an If, a Loop or a Scan.
using Body = std::shared_ptr<const Graph>;

// An attribute of a kind that no pass looks into, as its serialized AttributeProto.
struct OpaqueAttribute {
  std::string bytes;
};

using Attribute =
    std::variant<int64_t, float, std::string, std::vector<int64_t>, std::vector<float>,
                 std::vector<std::string>, Constant, Body, OpaqueAttribute>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

// Equal numbers and text; floats within a relative `tolerance`. Tensors and bodies never match.
bool SameAttribute(const Attribute& a, const Attribute& b, double tolerance = 0);

std::string ToString(const Attribute& attribute);

// Moves a value to another grid, so that no value needs two states. It exists only in the IR.
inline constexpr std::string_view kRequantize = "Requantize";

// A standard op has its form in the newest opset, with every default attribute filled in.
struct Node {
  std::string op;
  // The op's inputs, then what its bodies capture. An omitted input is ValueId::kNone.
  std::vector<ValueId> operands;
  std::vector<ValueId> outputs;
  Attributes attributes;
  std::string name;
  std::string domain;  // empty for the standard one
  int capture_count = 0;
  std::string annotations;  // documentation and metadata, as a serialized NodeProto

  bool Is(std::string_view standard_op) const { return domain.empty() && op == standard_op; }

  std::span<const ValueId> inputs() const {
    return std::span<const ValueId>(operands).first(operands.size() - capture_count);
  }
  std::span<const ValueId> captures() const {
    return std::span<const ValueId>(operands).last(capture_count);
  }
  ValueId input(size_t index) const {
    return index < inputs().size() ? operands[index] : ValueId::kNone;
  }
  bool has_input(size_t index) const { return input(index) != ValueId::kNone; }
  ValueId output() const { return outputs.front(); }

  template <typename T>
  const T* Find(std::string_view attribute) const {
    const auto found = attributes.find(attribute);
    return found == attributes.end() ? nullptr : std::get_if<T>(&found->second);
  }

  // An absent attribute reads as zero, or as empty.
  int64_t Int(std::string_view attribute) const { return Get<int64_t>(attribute); }
  bool Flag(std::string_view attribute) const { return Int(attribute) != 0; }
  float Float(std::string_view attribute) const { return Get<float>(attribute); }
  std::string Text(std::string_view attribute) const { return Get<std::string>(attribute); }
  std::vector<int64_t> Ints(std::string_view attribute) const {
    return Get<std::vector<int64_t>>(attribute);
  }

  template <typename T>
  T Get(std::string_view attribute) const {
    const T* found = Find<T>(attribute);
    return found ? *found : T{};
  }

  std::vector<Body> bodies() const;
};

}  // namespace qconv

#endif  // QCONV_IR_NODE_H_
