#ifndef QCONV_REWRITE_REMEDY_H_
#define QCONV_REWRITE_REMEDY_H_

#include <optional>
#include <string_view>
#include <vector>

#include "converter/rewrite/rewriter.h"
#include "converter/target/judge.h"

namespace qconv {

// An edit that is made only where the judge finds a violation.
struct Remedy {
  std::string_view pass;  // its name in flags and in the journal
  std::string_view about;
  std::vector<std::string_view> mends;  // the constraints, by name
  std::vector<std::string_view> ops;    // empty: all
  // It has one of these two. It may leave a violation alone that is not of its kind.
  absl::Status (*at_node)(Rewriter&, const Site&, const Violation&) = nullptr;
  absl::Status (*at_tensor)(Rewriter&, const Violation&) = nullptr;
  bool for_each_violation = false;  // of a node, and not only for the worst
};

// What one file of passes/legalise knows: some constraints, and how to mend them. It may lack
// either.
struct Legalisation {
  std::vector<Constraint> constraints;
  std::optional<Remedy> remedy;
};

// One walk over the graph.
absl::Status ApplyRemedy(const Remedy& remedy, Rewriter& rewriter);

}  // namespace qconv

#endif  // QCONV_REWRITE_REMEDY_H_
