#ifndef QCONV_TARGET_PROFILE_H_
#define QCONV_TARGET_PROFILE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/quant/encoding.h"
#include "converter/quant/rounding.h"
#include "converter/target/hazards.h"

namespace qconv {

inline constexpr std::string_view kDefaultTarget = "htp-v73";

enum class Evidence : uint8_t { kDocumented, kObserved, kAssumed };

std::string_view NameOf(Evidence evidence);

// The types that an op's second input may have, best first. Signed ones have zero point 0.
struct WeightTypes {
  std::vector<CodeType> per_tensor;
  std::vector<CodeType> per_channel;
  std::vector<CodeType> computed;  // when it is not a constant
};

// Combinations of attributes that the target computes correctly.
struct Forms {
  std::vector<std::map<std::string, std::string>> accepted;
  bool others_run_wrongly = false;  // rather than being refused
};

// One thing that is known about a target, and how it is known. docs/profiles.md has the fields.
struct Fact {
  std::string id;
  std::string says;
  Evidence evidence = Evidence::kAssumed;
  std::string source;
  std::set<std::string, std::less<>> ops;  // empty: all

  bool integer = false;
  bool same_grid = false;
  bool clip_between_grids = false;
  bool one_axis_at_a_time = false;
  std::optional<Ties> ties;
  std::optional<std::vector<CodeType>> activation_types;
  std::optional<Encoding> output_grid;
  std::optional<WeightTypes> weights;
  std::optional<Forms> forms;
  std::optional<double> max_rank;
  std::optional<double> max_inputs;
  std::optional<double> bias_limit;
  std::optional<double> min_multiplier;
  Hazard hazard = nullptr;

  bool AppliesTo(std::string_view op) const { return ops.empty() || ops.contains(op); }
};

// The commands that take a converted model through one of the vendor's toolchains.
struct Toolchain {
  std::string name;
  std::vector<std::string> commands;
};

// All that qconv knows about a target. Passes ask it for facts, and never test its name.
struct Profile {
  std::string name;
  std::string file;  // empty if it is built in
  std::vector<std::string> rules;
  std::vector<Fact> facts;
  std::vector<Toolchain> toolchains;

  // The last fact about `op` that sets `field`: Find(&Fact::same_grid, "Reshape").
  template <typename T>
  const Fact* Find(T Fact::* field, std::string_view op = {}) const {
    const auto found = std::find_if(facts.rbegin(), facts.rend(), [&](const Fact& fact) {
      return static_cast<bool>(fact.*field) && fact.AppliesTo(op);
    });
    return found == facts.rend() ? nullptr : &*found;
  }

  Ties ties() const {
    const Fact* fact = Find(&Fact::ties);
    return fact ? *fact->ties : Ties::kToEven;
  }
};

absl::StatusOr<Profile> ParseProfile(std::string_view text, const std::string& file);

// A built-in profile by its name, or a .yaml file.
absl::StatusOr<Profile> LoadProfile(const std::string& target);

}  // namespace qconv

#endif  // QCONV_TARGET_PROFILE_H_
