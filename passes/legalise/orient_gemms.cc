#include <algorithm>
#include <cstdint>
#include <utility>

#include "converter/rewrite/remedy.h"
#include "converter/target/traits.h"
#include "passes/support/replacement.h"

namespace qconv {
namespace {

absl::Status OrientGemm(Rewriter& rewriter, const Site& site, const Violation& violation) {
  Node gemm = site.node;
  gemm.attributes["transA"] = int64_t{0};
  gemm.attributes["transB"] = int64_t{1};
  const auto fits = [&](const Form& form) { return !Misfit(site, gemm, form); };
  if (violation.effect == Effect::kUntested || std::ranges::none_of(*violation.fact->forms, fits))
    return absl::OkStatus();
  Replacement oriented(rewriter, site.id, EditClass::kUnround,
                       "transposed a Gemm's operands to the order that the vendor documents");
  oriented.edit().Cite(*violation.fact);
  if (site.node.Flag("transA")) gemm.operands[0] = oriented.Transpose(gemm.input(0), {1, 0});
  if (!site.node.Flag("transB")) gemm.operands[1] = oriented.Transpose(gemm.input(1), {1, 0});
  return oriented.Commit(std::move(gemm));
}

}  // namespace

// Before: y = Gemm(x, w)
// After:  y = Gemm<transB = 1>(x, Transpose(w))
//
// fold-constants then stores a weight transposed.
Legalisation GemmOrders() {
  return {{},
          Remedy{"orient-gemms",
                 "Gives a Gemm transA = 0 and transB = 1",
                 {"forms"},
                 {"Gemm"},
                 OrientGemm,
                 nullptr,
                 /*for_each_violation=*/true}};
}

}  // namespace qconv
