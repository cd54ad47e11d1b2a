#ifndef QCONV_IR_IDS_H_
#define QCONV_IR_IDS_H_

#include <cstddef>
#include <cstdint>

namespace qconv {

// Handles into a Graph. They are never reused, and mean the same in a copy of the graph.
enum class ValueId : int32_t { kNone = -1 };  // NOLINT(performance-enum-size)
enum class NodeId : int32_t { kNone = -1 };   // NOLINT(performance-enum-size)

// One entry of the encodings file, or one lifted Q/DQ pair.
enum class EntryId : int32_t { kNone = -1 };  // NOLINT(performance-enum-size)

template <typename Id>
constexpr size_t IndexOf(Id id) {
  return static_cast<size_t>(id);
}

// A place where a value is read.
struct Use {
  NodeId node;
  int operand;

  auto operator<=>(const Use&) const = default;
};

}  // namespace qconv

#endif  // QCONV_IR_IDS_H_
