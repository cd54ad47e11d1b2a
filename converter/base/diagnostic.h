#ifndef QCONV_BASE_DIAGNOSTIC_H_
#define QCONV_BASE_DIAGNOSTIC_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace qconv {

enum class Severity : uint8_t { kNote, kWarning, kError };

// What can be wrong with a model. Programs match on the names, so a name never changes.
// docs/diagnostics.md explains each.
enum class Code : uint8_t {
  kAddedConversion,
  kApproximation,
  kAssumption,
  kAxisGuessed,
  kBiasOverflow,
  kBiasScale,
  kContradictoryEntry,
  kDanglingInput,
  kDepartsFromSimulation,
  kDynamicShape,
  kEntryInBody,
  kFloatByDesign,
  kFloatInterface,
  kImpliedClamp,
  kInexactOnTarget,
  kInvalidEntry,
  kLostClamp,
  kMisfiledEntry,
  kMissingEncoding,
  kNewerOpset,
  kNotChecked,
  kNotInteger,
  kOpsetTooNew,
  kPartialPipeline,
  kQualityOutOfReach,
  kReplacedGrid,
  kRequantizedConstant,
  kRestoredInput,
  kRuinousMask,
  kShiftedGrid,
  kSimulationFarFromFloat,
  kStarvedBranch,
  kTargetMiscomputes,
  kUnknownField,
  kUnmatchedEntry,
  kVerificationDiffers,
  kWeightWithoutEntry,
  kWidenedFloat,
};

struct Diagnostic {
  Code code;
  std::string tensor;  // empty if the finding is about no single tensor
  std::string cause;
  std::string remedy;

  auto operator<=>(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

inline void Append(Diagnostics& to, const Diagnostics& more) {
  to.insert(to.end(), more.begin(), more.end());
}

std::string_view NameOf(Code code);
std::string_view NameOf(Severity severity);

// `strict` makes an error of every finding that leaves something guessed, unproven or in float.
Severity SeverityOf(Code code, bool strict);

// Null if none is an error.
const Diagnostic* FirstError(const Diagnostics& diagnostics, bool strict = false);

}  // namespace qconv

#endif  // QCONV_BASE_DIAGNOSTIC_H_
