#ifndef QCONV_CHECK_IMPORTER_VIEW_H_
#define QCONV_CHECK_IMPORTER_VIEW_H_

#include <map>
#include <set>

#include "converter/ir/graph.h"
#include "converter/ops/registry.h"
#include "converter/target/profile.h"

namespace qconv {

// A graph as the target gets it: with what the importer does by itself, and nothing more.
struct ImporterView {
  Graph graph;
  std::set<NodeId> fused;                 // into the op before them
  std::set<ValueId> carried;              // that have no encoding, and got their neighbour's
  std::map<ValueId, Encoding> overruled;  // the grids that the target replaces, as they were given
};

// `graph` has had its constants folded.
ImporterView ViewAsImporter(Graph graph, const OpRegistry& ops, const Profile& profile);

}  // namespace qconv

#endif  // QCONV_CHECK_IMPORTER_VIEW_H_
