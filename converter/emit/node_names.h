#ifndef QCONV_EMIT_NODE_NAMES_H_
#define QCONV_EMIT_NODE_NAMES_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "converter/ir/graph.h"

namespace qconv {

// Runtimes want node names unique, and the vendor's tools report by them.
class NodeNames {
 public:
  explicit NodeNames(const Graph& source);

  // Whether this node of the source is the first to bear `name`, and so keeps it.
  bool Keeps(NodeId id, const std::string& name) const;

  // A name that no node has, after the tensor that the op computes.
  std::string Coin(std::string_view tensor, std::string_view op);

 private:
  absl::flat_hash_map<std::string, NodeId> owners_;
};

}  // namespace qconv

#endif  // QCONV_EMIT_NODE_NAMES_H_
