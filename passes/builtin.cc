#include "passes/builtin.h"

#include <functional>
#include <vector>

namespace qconv {

void RegisterBuiltinPasses(const std::vector<Rule>& rules, PassManager& manager) {
  using enum Stage;
  constexpr bool kIntegerOnly = true;
  manager.Add({"constants-to-initializers", kCanonicalise, ConstantsToInitializers});

  manager.Add({"remove-dead-code", kFold, RemoveDeadCode});
  manager.Add({"fold-constants", kFold, FoldConstants});
  manager.Add({"remove-no-ops", kFold, RemoveNoOps});
  manager.Add({"cancel-transposes", kFold, CancelTransposes, kIntegerOnly});
  manager.Add({"restore-exponents", kFold, std::bind_front(RestoreExponents, rules)});

  manager.Add({"report-dangling-inputs", kRepair, ReportDanglingInputs});
  manager.Add({"repair-masks", kRepair, RepairMasks});

  manager.Add({"apply-rules", kAlign, std::bind_front(ApplyProfileRules, rules)});
  manager.Add({"remove-no-ops", kAlign, RemoveNoOps});
  manager.Add({"fold-constants", kAlign, FoldConstants});
  manager.Add({"fuse-matmul-bias", kAlign, FuseMatMulBias, kIntegerOnly});
  manager.Add({"fold-gemm-factors", kAlign, FoldGemmFactors, kIntegerOnly});
  manager.Add({"split-gemm", kAlign, SplitGemm, kIntegerOnly});
  manager.Add({"fold-channel-affine", kAlign, FoldChannelAffine, kIntegerOnly});
  manager.Add({"batch-norm-to-conv", kAlign, BatchNormToConv, kIntegerOnly});
  manager.Add({"split-variadic-ops", kAlign, SplitVariadicOps, kIntegerOnly});
  manager.Add({"lower-einsum", kAlign, LowerEinsum, kIntegerOnly});
  manager.Add({"lower-gather-nd", kAlign, LowerGatherNd, kIntegerOnly});
  manager.Add({"select-mask-casts", kAlign, SelectMaskCasts});
  manager.Add({"respell-resize", kAlign, RespellResize});
  manager.Add({"pad-average-pools", kAlign, PadAveragePools});
  manager.Add({"undilate-weights", kAlign, UndilateWeights});
  manager.Add({"flatten-norm-axes", kAlign, FlattenNormAxes});
  manager.Add({"merge-moves", kAlign, MergeMoves, kIntegerOnly});
  manager.Add({"lower-ranks", kAlign, LowerRanks});
  manager.Add({"merge-duplicates", kAlign, MergeDuplicates, kIntegerOnly});
  manager.Add({"fold-pads", kAlign, FoldPads, kIntegerOnly});
  manager.Add({"split-pads", kAlign, SplitPads});

  manager.Add({"split-shared-constants", kSplit, SplitSharedConstants});
  manager.Add({"bake-parameters", kSplit, BakeParameters});

  manager.Add({"calibrate-holes", kCalibrate, CalibrateHoles});

  manager.Add({"propagate-encodings", kPropagate, PropagateEncodings});
  manager.Add({"legalise-activations", kLegalise, LegaliseActivations});
  manager.Add({"widen-narrow-grids", kLegalise, WidenNarrowGrids});
  manager.Add({"match-widths", kLegalise, MatchWidths, kIntegerOnly});
  manager.Add({"fix-output-grids", kLegalise, FixOutputGrids});
  manager.Add({"spell-out-slopes", kLegalise, SpellOutSlopes});
  manager.Add({"quantize-operands", kLegalise, QuantizeOperands, kIntegerOnly});
  manager.Add({"tie-grids", kLegalise, TieGrids});
  manager.Add({"legalise-weights", kLegalise, LegaliseWeights});
  manager.Add({"convert-computed-weights", kLegalise, ConvertComputedWeights});
  manager.Add({"restore-clamps", kLegalise, RestoreClamps});
  manager.Add({"store-as-int8", kLegalise, StoreAsInt8});

  manager.Add({"derive-biases", kBiases, DeriveBiases});
  manager.Add({"settle-constants", kBiases, SettleConstants});

  manager.Add({"absorb-clamps", kAbsorbClamps, AbsorbClamps, kIntegerOnly});
  manager.Add({"merge-moves", kAbsorbClamps, MergeMoves, kIntegerOnly});
  manager.Add({"remove-no-ops", kAbsorbClamps, RemoveNoOps});
  manager.Add({"clip-between-grids", kAbsorbClamps, ClipBetweenGrids});

  manager.Add({"pad-by-concat", kFinish, PadByConcat});
  manager.Add({"insert-barriers", kFinish, InsertBarriers});
  manager.Add({"merge-duplicates", kFinish, MergeDuplicates, kIntegerOnly});
  manager.Add({"cast-float16-islands", kFinish, CastFloat16Islands});
  manager.Add({"remove-dead-code", kFinish, RemoveDeadCode});

  manager.Add({"report-holes", kCheck, ReportHoles, kIntegerOnly});
  manager.Add({"check-target", kCheck, CheckTarget});
}

}  // namespace qconv
