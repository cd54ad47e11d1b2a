#ifndef QCONV_ANALYSIS_STARVATION_H_
#define QCONV_ANALYSIS_STARVATION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "converter/ir/graph.h"
#include "converter/ops/registry.h"
#include "converter/quant/interval.h"

namespace qconv {

// The branches of a Concat share its grid. One whose range is far narrower than the others', as
// that of scores is beside box coordinates, is starved: it keeps few of the codes.

// With this many codes, a branch has lost at most three of eight bits.
inline constexpr int64_t kEnoughCodes = 32;

// How many codes of the grid lie in the range.
int64_t CodesIn(Interval range, const Encoding& grid);

struct Branch {
  NodeId concat;
  ValueId value;
  Interval reach;  // the numbers that it can hold
};

// Those that are computed, and can hold more than one number.
std::vector<Branch> BranchesOfConcats(const Graph& graph, const OpRegistry& ops);

struct StarvedBranch : Branch {
  int64_t codes;
  std::string description;
};

std::vector<StarvedBranch> StarvedBranches(const Graph& graph, const OpRegistry& ops);

inline constexpr const char* kRemedyForStarvation =
    "make the branches outputs of their own, scale them to one range before quantizing, or give "
    "the Concat and its branches 16 bits with --config";

}  // namespace qconv

#endif  // QCONV_ANALYSIS_STARVATION_H_
