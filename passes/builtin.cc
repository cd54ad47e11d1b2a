#include "passes/builtin.h"

#include <utility>

namespace qconv {

void RegisterBuiltinPasses(std::vector<Rule> rules, PassManager& manager) {
  using enum Stage;
  manager.Add({"constants-to-initializers", kCanonicalise, ConstantsToInitializers});

  manager.Add({"remove-dead-code", kFold, RemoveDeadCode});
  manager.Add({"fold-constants", kFold, FoldConstants});
  manager.Add({"remove-no-ops", kFold, RemoveNoOps});

  manager.Add({"report-dangling-inputs", kRepair, ReportDanglingInputs});

  manager.Add({"apply-rules", kAlign, [rules = std::move(rules)](Rewriter& rewriter) {
                 return ApplyProfileRules(rules, rewriter);
               }});
  manager.Add({"fuse-matmul-bias", kAlign, FuseMatMulBias});
  manager.Add({"fold-gemm-factors", kAlign, FoldGemmFactors});
  manager.Add({"fold-channel-affine", kAlign, FoldChannelAffine});
  manager.Add({"batch-norm-to-conv", kAlign, BatchNormToConv});
  manager.Add({"split-variadic-ops", kAlign, SplitVariadicOps});
  manager.Add({"fold-pads", kAlign, FoldPads});
  manager.Add({"split-pads", kAlign, SplitPads});

  manager.Add({"split-shared-constants", kSplit, SplitSharedConstants});
  manager.Add({"bake-parameters", kSplit, BakeParameters});

  manager.Add({"propagate-encodings", kPropagate, PropagateEncodings});

  manager.Add({"legalise-activations", kLegalise, LegaliseActivations});
  manager.Add({"match-widths", kLegalise, MatchWidths});
  manager.Add({"fix-output-grids", kLegalise, FixOutputGrids});
  manager.Add({"quantize-operands", kLegalise, QuantizeOperands});
  manager.Add({"tie-grids", kLegalise, TieGrids});
  manager.Add({"legalise-weights", kLegalise, LegaliseWeights});
  manager.Add({"convert-computed-weights", kLegalise, ConvertComputedWeights});

  manager.Add({"derive-biases", kBiases, DeriveBiases});

  manager.Add({"absorb-clamps", kAbsorbClamps, AbsorbClamps});
  manager.Add({"clip-between-grids", kAbsorbClamps, ClipBetweenGrids});

  manager.Add({"report-holes", kCheck, ReportHoles});
  manager.Add({"check-target", kCheck, CheckTarget});
}

}  // namespace qconv
