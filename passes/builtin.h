#ifndef QCONV_PASSES_BUILTIN_H_
#define QCONV_PASSES_BUILTIN_H_

#include <vector>

#include "converter/match/rule.h"
#include "converter/rewrite/pass_manager.h"

namespace qconv {

// Adds qconv's own passes, in their order. Of `rules`, a target gets those that its profile names.
void RegisterBuiltinPasses(const std::vector<Rule>& rules, PassManager& manager);

// One file each. docs/passes.md says what they do.
absl::Status AbsorbClamps(Rewriter& rewriter);
absl::Status ApplyProfileRules(const std::vector<Rule>& rules, Rewriter& rewriter);
absl::Status BakeParameters(Rewriter& rewriter);
absl::Status BatchNormToConv(Rewriter& rewriter);
absl::Status CalibrateHoles(Rewriter& rewriter);
absl::Status CancelTransposes(Rewriter& rewriter);
absl::Status CastFloat16Islands(Rewriter& rewriter);
absl::Status CheckTarget(Rewriter& rewriter);
absl::Status ClipBetweenGrids(Rewriter& rewriter);
absl::Status ConstantsToInitializers(Rewriter& rewriter);
absl::Status ConvertComputedWeights(Rewriter& rewriter);
absl::Status DeriveBiases(Rewriter& rewriter);
absl::Status FixOutputGrids(Rewriter& rewriter);
absl::Status FlattenNormAxes(Rewriter& rewriter);
absl::Status FoldChannelAffine(Rewriter& rewriter);
absl::Status FoldConstants(Rewriter& rewriter);
absl::Status FoldGemmFactors(Rewriter& rewriter);
absl::Status FoldPads(Rewriter& rewriter);
absl::Status FuseMatMulBias(Rewriter& rewriter);
absl::Status InsertBarriers(Rewriter& rewriter);
absl::Status LegaliseActivations(Rewriter& rewriter);
absl::Status LegaliseWeights(Rewriter& rewriter);
absl::Status LowerEinsum(Rewriter& rewriter);
absl::Status LowerGatherNd(Rewriter& rewriter);
absl::Status LowerRanks(Rewriter& rewriter);
absl::Status MatchWidths(Rewriter& rewriter);
absl::Status MergeDuplicates(Rewriter& rewriter);
absl::Status MergeMoves(Rewriter& rewriter);
absl::Status PadAveragePools(Rewriter& rewriter);
absl::Status PadByConcat(Rewriter& rewriter);
absl::Status PropagateEncodings(Rewriter& rewriter);
absl::Status QuantizeOperands(Rewriter& rewriter);
absl::Status RemoveDeadCode(Rewriter& rewriter);
absl::Status RemoveNoOps(Rewriter& rewriter);
absl::Status WidenStarvedConcats(Rewriter& rewriter);
absl::Status RepairMasks(Rewriter& rewriter);
absl::Status ReportDanglingInputs(Rewriter& rewriter);
absl::Status ReportStarvedBranches(Rewriter& rewriter);
absl::Status ReportHoles(Rewriter& rewriter);
absl::Status RespellResize(Rewriter& rewriter);
absl::Status RestoreClamps(Rewriter& rewriter);
absl::Status RestoreExponents(const std::vector<Rule>& rules, Rewriter& rewriter);
absl::Status SelectMaskCasts(Rewriter& rewriter);
absl::Status SettleConstants(Rewriter& rewriter);
absl::Status SpellOutSlopes(Rewriter& rewriter);
absl::Status SplitGemm(Rewriter& rewriter);
absl::Status SplitPads(Rewriter& rewriter);
absl::Status SplitSharedConstants(Rewriter& rewriter);
absl::Status SplitVariadicOps(Rewriter& rewriter);
absl::Status StoreAsInt8(Rewriter& rewriter);
absl::Status TieGrids(Rewriter& rewriter);
absl::Status UndilateWeights(Rewriter& rewriter);
absl::Status WidenNarrowGrids(Rewriter& rewriter);

}  // namespace qconv

#endif  // QCONV_PASSES_BUILTIN_H_
