#include "passes/builtin.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace qconv {

void RegisterBuiltinPasses(const std::vector<Rule>& rules, PassManager& manager) {
  using enum Stage;
  constexpr bool kIntegerOnly = true;
  // The passes that fold, remove and merge also tidy up after later ones.
  const auto again = [&](std::string_view name, Stage stage) {
    Pass pass = *std::ranges::find(manager.passes(), name, &Pass::name);
    pass.stage = stage;
    manager.Add(std::move(pass));
  };
  manager.Add({"constants-to-initializers", kCanonicalise, ConstantsToInitializers,
               "Turns Constant nodes into initializers, so that a weight is quantized once"});

  manager.Add({"remove-dead-code", kFold, RemoveDeadCode, "Removes what no output depends on"});
  manager.Add({"fold-constants", kFold, FoldConstants,
               "Infers shapes, and folds ops whose inputs are known"});
  manager.Add({"remove-no-ops", kFold, RemoveNoOps, "Removes each op that changes nothing"});
  manager.Add({"cancel-transposes", kFold, CancelTransposes,
               "Removes two inverse Transposes around elementwise ops", kIntegerOnly});
  manager.Add({"restore-exponents", kFold, std::bind_front(RestoreExponents, rules),
               "Restores the exponent that a Pow has lost"});

  manager.Add({"report-dangling-inputs", kRepair, ReportDanglingInputs,
               "Names each tensor that is read and not defined"});
  manager.Add({"repair-masks", kRepair, RepairMasks,
               "Replaces huge attention masks by ones that suit the scores"});
  manager.Add({"widen-starved-concats", kRepair, WidenStarvedConcats,
               "Gives 16 bits to a Concat whose grid leaves a finer branch few codes"});

  manager.Add({"apply-rules", kAlign, std::bind_front(ApplyProfileRules, rules),
               "Applies the rules of plugins, and those that the profile names"});
  again("remove-no-ops", kAlign);
  again("fold-constants", kAlign);
  manager.Add({"fuse-matmul-bias", kAlign, FuseMatMulBias,
               "Makes a Gemm of a MatMul and its bias, between Reshapes if the rank is not 2",
               kIntegerOnly});
  manager.Add({"fold-gemm-factors", kAlign, FoldGemmFactors,
               "Folds a Gemm's alpha into its weight's scales, and its beta into its bias",
               kIntegerOnly});
  manager.Add({"split-gemm", kAlign, SplitGemm,
               "Makes a product, Muls and an Add of a Gemm whose factors or addend are left over",
               kIntegerOnly});
  manager.Add({"fold-channel-affine", kAlign, FoldChannelAffine,
               "Folds a gain and an offset for each channel into the Conv or Gemm before them",
               kIntegerOnly});
  manager.Add({"batch-norm-to-conv", kAlign, BatchNormToConv,
               "Makes a depthwise Conv of any BatchNormalization that is left", kIntegerOnly});
  manager.Add({"split-variadic-ops", kAlign, SplitVariadicOps,
               "Makes ops of two inputs of a Sum, a Mean, or a Min or Max of many", kIntegerOnly});
  manager.Add({"lower-einsum", kAlign, LowerEinsum,
               "Writes an Einsum of one or two operands as moves around a sum or a MatMul",
               kIntegerOnly});
  manager.Add({"lower-gather-nd", kAlign, LowerGatherNd,
               "Writes a GatherND of constant indices as a Gather or a Reshape", kIntegerOnly});
  manager.Add({"select-mask-casts", kAlign, SelectMaskCasts,
               "Writes the Cast of an integer mask as Greater and Where"});
  manager.Add({"respell-resize", kAlign, RespellResize,
               "Gives a nearest Resize a mode that the target gets right, or makes Gathers of it"});
  manager.Add({"pad-average-pools", kAlign, PadAveragePools, "Writes ceil_mode as padding"});
  manager.Add({"undilate-weights", kAlign, UndilateWeights,
               "Spreads a dilated ConvTranspose's weight over a plain kernel"});
  manager.Add({"flatten-norm-axes", kAlign, FlattenNormAxes,
               "Merges the axes of a layer or RMS norm into rows"});
  manager.Add({"merge-moves", kAlign, MergeMoves, "Joins two Reshapes, or two Transposes, in a row",
               kIntegerOnly});
  manager.Add({"lower-ranks", kAlign, LowerRanks, "Runs an op of too many axes on merged ones"});
  manager.Add({"merge-duplicates", kAlign, MergeDuplicates,
               "Joins two selecting ops that do the same to the same tensor", kIntegerOnly});
  manager.Add(
      {"fold-pads", kAlign, FoldPads, "Folds a Pad of zeros into the Conv after it", kIntegerOnly});
  manager.Add(
      {"split-pads", kAlign, SplitPads, "Makes one Pad for each axis of a Pad with unequal ends"});

  manager.Add({"split-shared-constants", kSplit, SplitSharedConstants,
               "Gives each reader of a constant its own copy"});
  manager.Add({"bake-parameters", kSplit, BakeParameters,
               "Writes a quantized parameter as the number that the simulation used"});

  manager.Add({"calibrate-holes", kCalibrate, CalibrateHoles, "Measures true holes, if asked"});

  manager.Add({"propagate-encodings", kPropagate, PropagateEncodings,
               "Fills the gaps between the entries"});
  manager.Add({"legalise-activations", kLegalise, LegaliseActivations,
               "Stores activations in a type that the target takes"});
  manager.Add({"widen-narrow-grids", kLegalise, WidenNarrowGrids,
               "Runs an op on a wider grid where the target is inexact on its own"});
  manager.Add(
      {"match-widths", kLegalise, MatchWidths,
       "Runs an op whose tensors differ in width at the widest, between explicit conversions",
       kIntegerOnly});
  manager.Add({"fix-output-grids", kLegalise, FixOutputGrids,
               "Puts 16-bit Sigmoid and Tanh on their fixed grids"});
  manager.Add({"spell-out-slopes", kLegalise, SpellOutSlopes,
               "Writes a PRelu that the target refuses as Greater, Mul and Where"});
  manager.Add({"quantize-operands", kLegalise, QuantizeOperands,
               "Stores constant operands in their op's type", kIntegerOnly});
  manager.Add({"tie-grids", kLegalise, TieGrids,
               "Moves a change of grid out of an op that must keep its input's"});
  manager.Add({"legalise-weights", kLegalise, LegaliseWeights,
               "Stores weights in a type that the target takes, exactly if they fit"});
  manager.Add({"convert-computed-weights", kLegalise, ConvertComputedWeights,
               "Converts a MatMul's second activation to a symmetric type that the target takes"});
  manager.Add({"restore-clamps", kLegalise, RestoreClamps,
               "Writes a grid's clamp as a Clip, for runtimes that delete Q/DQ pairs"});
  manager.Add({"store-as-int8", kLegalise, StoreAsInt8,
               "Shifts 8-bit grids to int8, and leaves wider tensors in float"});

  manager.Add({"derive-biases", kBiases, DeriveBiases,
               "Puts biases on int32 at input scale times weight scale"});
  manager.Add({"settle-constants", kBiases, SettleConstants,
               "Leaves in float the biases that no integer op reads, and widens odd types"});

  manager.Add({"absorb-clamps", kAbsorbClamps, AbsorbClamps,
               "Removes a Relu or a Clip that its grid implies", kIntegerOnly});
  again("merge-moves", kAbsorbClamps);
  again("remove-no-ops", kAbsorbClamps);
  manager.Add({"clip-between-grids", kAbsorbClamps, ClipBetweenGrids,
               "Puts each change of grid within one type on a Clip"});

  manager.Add({"pad-by-concat", kFinish, PadByConcat,
               "Writes a Pad at the end of the last axis as a Concat"});
  manager.Add({"insert-barriers", kFinish, InsertBarriers,
               "Keeps apart the ops that the target fuses wrongly"});
  again("merge-duplicates", kFinish);
  manager.Add({"cast-float16-islands", kFinish, CastFloat16Islands,
               "Runs each op at a float16 tensor in float16, between Casts"});
  again("remove-dead-code", kFinish);

  manager.Add({"report-holes", kCheck, ReportHoles,
               "Names each tensor that is still without a grid", kIntegerOnly});
  manager.Add({"report-starved-branches", kCheck, ReportStarvedBranches,
               "Names each branch of a Concat that keeps few codes"});
  manager.Add({"check-target", kCheck, CheckTarget,
               "Names each op that the target will not run correctly in integers"});
}

}  // namespace qconv
