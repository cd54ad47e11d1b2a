#include "converter/emit/node_names.h"

#include "absl/strings/str_cat.h"

namespace qconv {

NodeNames::NodeNames(const Graph& source) {
  for (const NodeId id : source.Nodes()) owners_.emplace(source.node(id).name, id);
}

bool NodeNames::Keeps(NodeId id, const std::string& name) const {
  return id != NodeId::kNone && !name.empty() && owners_.at(name) == id;
}

std::string NodeNames::Coin(std::string_view tensor, std::string_view op) {
  std::string name = absl::StrCat(tensor, "/", op);
  while (!owners_.emplace(name, NodeId::kNone).second) name += "_";
  return name;
}

}  // namespace qconv
