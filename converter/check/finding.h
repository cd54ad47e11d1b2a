#ifndef QCONV_CHECK_FINDING_H_
#define QCONV_CHECK_FINDING_H_

#include <string>
#include <utility>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/ir/graph.h"

namespace qconv {

// One thing that `qconv check` found. An error keeps the model from running as simulated.
struct Finding : Diagnostic {
  Severity severity = Severity::kError;
  std::string op;  // at fault, if one is; `tensor` is then its first output
  std::string node;
  bool mended = false;  // by a conversion with no further flags
};

using Findings = std::vector<Finding>;

inline void Append(Findings& to, const Findings& more) {
  to.insert(to.end(), more.begin(), more.end());
}

inline Finding AboutNode(const Graph& graph, NodeId id, Severity severity, Code code,
                         std::string cause, std::string remedy) {
  return {{code, graph.NameOf(id), std::move(cause), std::move(remedy)},
          severity,
          graph.node(id).op,
          graph.node(id).name};
}

}  // namespace qconv

#endif  // QCONV_CHECK_FINDING_H_
