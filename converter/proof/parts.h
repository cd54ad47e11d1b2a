#ifndef QCONV_PROOF_PARTS_H_
#define QCONV_PROOF_PARTS_H_

#include <set>
#include <string>
#include <vector>

#include "converter/ops/registry.h"

namespace qconv {

// A part is some ops of a graph, as a graph of their own with the same names, shapes and grids.

using NodeSet = std::set<NodeId>;

Graph PartOf(const Graph& graph, const NodeSet& nodes);

// In ops: far enough to reach the Conv after an activation and a few moves.
inline constexpr int kFurthestReader = 4;

// Those of the whole graph, producers first.
std::vector<NodeId> NodesOf(const Graph& part, const Graph& whole);

// Every op in one group: a Conv or a MatMul, with the ops after it that need no later one. Layers
// that are alike give groups that are alike.
std::vector<NodeSet> Groups(const Graph& graph, const OpRegistry& ops);

// Adds the ops that lead straight into the nodes, which a compiler may fuse with them.
NodeSet WithLeadIn(const Graph& graph, const OpRegistry& ops, NodeSet nodes);

// Adds the ops after the nodes, as far as the next Conv or MatMul. A fault of fusion may show only
// once that one reads the result.
NodeSet WithReaders(const Graph& graph, const OpRegistry& ops, NodeSet nodes, int steps);

// Each group with its lead-in, and its readers up to so many ops away.
std::vector<Graph> Blocks(const Graph& graph, const OpRegistry& ops, int reader_steps = 0);

// What has become of a part of `before` in `after`, another try at the same conversion. Empty if
// one of its last outputs is gone.
Graph Counterpart(const Graph& part, const Graph& before, const Graph& after);

// Equal for two parts with the same ops, attributes, shapes and types, whatever their names, scales
// and weights.
std::string SignatureOf(const Graph& part);
std::string SignatureOf(const Graph& graph, NodeId id);

// A checksum of the signature, the names and the grids.
std::string FingerprintOf(const Graph& graph);

}  // namespace qconv

#endif  // QCONV_PROOF_PARTS_H_
