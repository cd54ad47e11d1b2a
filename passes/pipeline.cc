#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "converter/rewrite/remedy.h"
#include "passes/builtin.h"

namespace qconv {

// One file of passes/legalise or passes/lower each.
Legalisation ActivationTypes();
Legalisation Attentions();
Legalisation BatchNorms();
Legalisation Biases();
Legalisation ChannelGrids();
Legalisation ChannelPorts();
Legalisation ChannelSlopes();
Legalisation Col2Ims();
Legalisation ComputedParameters();
Legalisation ComputedWeights();
Legalisation ConstantOperands();
Legalisation ConvPads();
Legalisation DeepConvs();
Legalisation Dilations();
Legalisation DroppedPairs();
Legalisation Einsums();
Legalisation EmptyTensors();
Legalisation FixedGrids();
Legalisation Forms();
Legalisation Functions();
Legalisation Fusions();
Legalisation GatherNds();
Legalisation GemmAddends();
Legalisation GemmFactors();
Legalisation GemmOrders();
Legalisation InputCounts();
Legalisation InputGrids();
Legalisation IntegerOps();
Legalisation KnownOperands();
Legalisation LastExtremes();
Legalisation LeftPads();
Legalisation LinearMaps();
Legalisation LoneRows();
Legalisation LoneScales();
Legalisation LongWindows();
Legalisation LpbqProducts();
Legalisation Lrns();
Legalisation MaxPools();
Legalisation MixedWidths();
Legalisation NarrowGrids();
Legalisation NearestResizes();
Legalisation NegativeIndices();
Legalisation NegativeTails();
Legalisation NormAxes();
Legalisation OnlyInt8();
Legalisation PadAxes();
Legalisation PadModes();
Legalisation PairsInARow();
Legalisation PoolRounding();
Legalisation Powers();
Legalisation Ranks();
Legalisation Recurrences();
Legalisation RepeatedOperands();
Legalisation RoiAligns();
Legalisation RowEndPads();
Legalisation SameGrids();
Legalisation Saturations();
Legalisation Scatters();
Legalisation SlicedTransposes();
Legalisation SmallCodes();
Legalisation Stfts();
Legalisation Thresholds();
Legalisation TransposedConvs();
Legalisation TransposedIndices();
Legalisation UnclaimedConstants();
Legalisation UnitAxes();
Legalisation Weights();
Legalisation ZeroBorders();

std::vector<Constraint> RegisterBuiltinPasses(const std::vector<Rule>& rules,
                                              PassManager& manager) {
  using enum Stage;
  constexpr bool kIntegerOnly = true;
  // Some passes also tidy up after later ones.
  const auto again = [&](std::string_view name, Stage stage) {
    Pass pass = *std::ranges::find(manager.passes(), name, &Pass::name);
    pass.stage = stage;
    manager.Add(std::move(pass));
  };
  std::vector<Constraint> constraints;
  const auto legalise = [&](Legalisation (*make)(), Stage stage = kCheck,
                            bool integer_only = false) {
    const auto [tests, remedy] = make();
    constraints.insert(constraints.end(), tests.begin(), tests.end());
    if (!remedy) return;
    manager.Add({std::string(remedy->pass), stage, std::bind_front(ApplyRemedy, *remedy),
                 std::string(remedy->about), integer_only});
  };
  const auto speedup = [&](std::string name, Stage stage, absl::Status (*run)(Rewriter&),
                           std::string about) {
    manager.Add({.name = std::move(name),
                 .stage = stage,
                 .run = run,
                 .about = std::move(about),
                 .is_speedup = true});
  };
  legalise(IntegerOps);
  legalise(KnownOperands);
  legalise(Forms);

  manager.Add({"constants-to-initializers", kCanonicalise, ConstantsToInitializers,
               "Turns Constant nodes into initializers, so that a weight is quantized once"});
  manager.Add({"share-state-grids", kCanonicalise, ShareStateGrids,
               "Gives one encoding to a cache or other state, from its input to its output"});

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
               "Gives 16 bits to a Concat whose encoding leaves a finer branch few codes"});

  manager.Add({"fuse-scaled-activations", kAlign, std::bind_front(FuseScaledActivations, rules),
               "Makes one op of any spelling of a GELU or a HardSwish, up to constant factors",
               kIntegerOnly});
  manager.Add({"apply-rules", kAlign, std::bind_front(ApplyProfileRules, rules),
               "Applies the rules of plugins, and those that the profile names"});
  manager.Add({"remove-finite-guards", kAlign, RemoveFiniteGuards,
               "Removes tests for NaN and infinity of a quantized tensor", kIntegerOnly});
  again("remove-dead-code", kAlign);
  legalise(EmptyTensors, kAlign);
  manager.Add({"reveal-reshapes", kAlign, RevealReshapes,
               "Writes as a Reshape each op that does no more", kIntegerOnly});
  again("remove-no-ops", kAlign);
  again("fold-constants", kAlign);
  manager.Add({"fuse-matmul-bias", kAlign, FuseMatMulBias,
               "Makes a Gemm of a MatMul and its bias, between Reshapes if the rank is not 2",
               kIntegerOnly});
  legalise(GemmFactors, kAlign, kIntegerOnly);
  legalise(GemmAddends, kAlign, kIntegerOnly);
  manager.Add({"fold-channel-affine", kAlign, FoldChannelAffine,
               "Folds a gain and an offset for each channel into the Conv or Gemm before them",
               kIntegerOnly});
  legalise(BatchNorms, kAlign, kIntegerOnly);
  legalise(InputCounts, kAlign, kIntegerOnly);
  legalise(Einsums, kAlign, kIntegerOnly);
  legalise(GatherNds, kAlign, kIntegerOnly);
  manager.Add({"select-mask-casts", kAlign, LowerIntegerCasts,
               "Writes a Cast of integers as Greater and Where for a mask, or else as a table"});
  for (const auto lowering : {Attentions, Recurrences, Scatters, Col2Ims, Stfts, Lrns, RoiAligns,
                              Functions, ComputedParameters, ChannelPorts, ChannelGrids})
    legalise(lowering, kAlign, kIntegerOnly);
  legalise(GemmOrders, kAlign);
  legalise(LoneRows, kAlign);
  legalise(UnitAxes, kAlign);
  legalise(SlicedTransposes, kAlign);
  legalise(Powers, kAlign);
  legalise(LastExtremes, kAlign);
  legalise(TransposedIndices, kAlign);
  legalise(PadModes, kAlign);
  legalise(MaxPools, kAlign);
  legalise(NearestResizes, kAlign);
  legalise(PoolRounding, kAlign);
  legalise(Dilations, kAlign);
  legalise(NormAxes, kAlign);
  manager.Add({"merge-moves", kAlign, MergeMoves, "Joins two Reshapes, or two Transposes, in a row",
               kIntegerOnly});
  legalise(Ranks, kAlign);
  manager.Add({"merge-duplicates", kAlign, MergeDuplicates,
               "Joins two selecting ops that do the same to the same tensor", kIntegerOnly});
  manager.Add(
      {"fold-pads", kAlign, FoldPads, "Folds a Pad of zeros into the Conv after it", kIntegerOnly});
  legalise(PadAxes, kAlign);
  legalise(ConvPads, kAlign);
  manager.Add(
      {"fold-normalisation", kAlign, FoldNormalisation,
       "Folds the mean, deviation and channel order of a config's input into the first Conv"});
  manager.Add({"move-cache-factors", kAlign, MoveCacheFactors,
               "Moves a constant factor from a cache to the other operand of its MatMul",
               kIntegerOnly});

  manager.Add({"split-shared-constants", kSplit, SplitSharedConstants,
               "Gives each reader of a constant its own copy"});
  manager.Add({"bake-parameters", kSplit, BakeParameters,
               "Writes a quantized parameter as the number that the simulation used"});

  manager.Add({"calibrate-holes", kCalibrate, CalibrateHoles, "Measures true holes, if asked"});
  manager.Add({"repair-measured-masks", kCalibrate,
               [](Rewriter& rewriter) {
                 return rewriter.options().calibrates_all ? RepairMasks(rewriter)
                                                          : absl::OkStatus();
               },
               "Repairs the masks of a float model, now that its scores have ranges"});

  manager.Add({"propagate-encodings", kPropagate, PropagateEncodings,
               "Fills the gaps between the entries"});
  again("share-state-grids", kPropagate);
  speedup("fold-batches", kLegalise, FoldBatches,
          "Folds a batch into an axis that the target works on at once");
  speedup("split-heads", kLegalise, SplitHeads, "Computes attention one head at a time");
  speedup("tile-rows", kLegalise, TileRows, "Applies a function to a matrix as to an image");
  speedup("pool-volumes", kLegalise, PoolVolumes,
          "Takes the mean of a volume in the target's own layout");
  manager.Add({"apply-mending-rules", kLegalise, std::bind_front(ApplyMendingRules, rules),
               "Applies the rules that mend a fact, now that all widths are known"});
  again("split-shared-constants", kLegalise);
  legalise(LinearMaps, kLegalise);
  legalise(TransposedConvs, kLegalise);
  legalise(DeepConvs, kLegalise);
  legalise(LpbqProducts, kLegalise);
  again("lower-powers", kLegalise);
  again("propagate-encodings", kLegalise);
  legalise(ActivationTypes, kLegalise);
  legalise(NarrowGrids, kLegalise);
  legalise(MixedWidths, kLegalise, kIntegerOnly);
  legalise(FixedGrids, kLegalise);
  legalise(Saturations, kLegalise);
  legalise(NegativeTails, kLegalise);
  legalise(ChannelSlopes, kLegalise);
  legalise(Thresholds, kLegalise);
  legalise(ConstantOperands, kLegalise, kIntegerOnly);
  legalise(SameGrids, kLegalise);
  legalise(InputGrids, kLegalise);
  legalise(SmallCodes, kLegalise);
  manager.Add({"widen-costly-weights", kLegalise, WidenCostlyWeights,
               "Gives 16 bits to a weight whose new encoding cost accuracy in an earlier try"});
  legalise(Weights, kLegalise);
  legalise(LoneScales, kLegalise);
  legalise(LongWindows, kLegalise);
  legalise(LeftPads, kLegalise);
  legalise(ComputedWeights, kLegalise);
  legalise(DroppedPairs, kLegalise);
  legalise(OnlyInt8, kLegalise);

  legalise(Biases, kBiases);
  legalise(UnclaimedConstants, kBiases);

  manager.Add({"absorb-clamps", kAbsorbClamps, AbsorbClamps,
               "Removes a Relu or a Clip that its encoding implies", kIntegerOnly});
  speedup("sink-transposes", kAbsorbClamps, SinkTransposes,
          "Moves Transposes behind elementwise ops, where they may merge");
  speedup("move-conversions", kAbsorbClamps, MoveConversions,
          "Moves a change of encoding to a smaller tensor");
  again("merge-moves", kAbsorbClamps);
  again("remove-no-ops", kAbsorbClamps);
  legalise(PairsInARow, kAbsorbClamps);

  legalise(NegativeIndices, kFinish);
  legalise(RowEndPads, kFinish);
  legalise(ZeroBorders, kFinish);
  legalise(Fusions, kFinish);
  speedup("limit-norms", kFinish, LimitNorms,
          "Keeps a GroupNorm's clamp by limits on its channels, in place of a barrier");
  again("merge-duplicates", kFinish);
  legalise(RepeatedOperands, kFinish);
  manager.Add({"cast-float16-islands", kFinish, CastFloat16Islands,
               "Runs each op at a float16 tensor in float16, between Casts"});
  again("remove-dead-code", kFinish);

  manager.Add({"report-holes", kCheck, ReportHoles,
               "Names each tensor that is still without an encoding", kIntegerOnly});
  manager.Add({"report-starved-branches", kCheck, ReportStarvedBranches,
               "Names each branch of a Concat that keeps few codes"});
  manager.Add({"report-converted-caches", kCheck, ReportConvertedCaches,
               "Names each cache that is converted whole"});
  manager.Add({"check-target", kCheck, CheckTarget,
               "Names each op that the target will not run correctly in integers"});
  return constraints;
}

}  // namespace qconv
