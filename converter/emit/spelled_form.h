#ifndef QCONV_EMIT_SPELLED_FORM_H_
#define QCONV_EMIT_SPELLED_FORM_H_

#include <string_view>

#include "converter/ir/graph.h"
#include "converter/target/profile.h"

namespace qconv {

// The metadata by which a model with such groups names the front end that they are meant for.
inline constexpr std::string_view kSpelledForKey = "qconv.frontend";

// The same model, with each op that the target's importer wants spelled out replaced by the group
// of nodes that the importer fuses again. The values inside a group get no grid.
absl::StatusOr<Model> SpelledForm(Model model, const Profile& profile);

}  // namespace qconv

#endif  // QCONV_EMIT_SPELLED_FORM_H_
