#include "converter/driver/waivers.h"

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_metadata.h"

namespace qconv {
namespace {

constexpr std::string_view kWaiversKey = "qconv.waivers";

std::string WaiverLine(const Profile& profile, const Value& value) {
  return absl::StrCat(profile.name, " ", value.type.ToString(), " ", Printable(value.name));
}

}  // namespace

void RecordWaivers(const Profile& profile, Model& model) {
  std::vector<std::string> lines;
  for (const std::string& name : profile.tuning.needless_barriers) {
    const ValueId id = model.graph.Find(name);
    if (id != ValueId::kNone) lines.push_back(WaiverLine(profile, model.graph.value(id)));
  }
  for (const std::string& name : profile.tuning.speedups)
    lines.push_back(absl::StrCat(profile.name, " ", name));
  SetMetadata(model, kWaiversKey, absl::StrJoin(lines, "\n"));
}

absl::StatusOr<Profile> WithRecordedWaivers(const Profile& profile, const Model& model) {
  const std::set<std::string> lines = absl::StrSplit(MetadataOf(model, kWaiversKey), '\n');
  Tuning tuning;
  for (const ValueId id : model.graph.Values()) {
    const Value& value = model.graph.value(id);
    if (lines.contains(WaiverLine(profile, value))) tuning.needless_barriers.insert(value.name);
  }
  for (const Fact& fact : profile.facts) {
    if (lines.contains(absl::StrCat(profile.name, " ", fact.id))) tuning.speedups.insert(fact.id);
  }
  return Tuned(profile, tuning);
}

}  // namespace qconv
