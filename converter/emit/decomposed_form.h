#ifndef QCONV_EMIT_DECOMPOSED_FORM_H_
#define QCONV_EMIT_DECOMPOSED_FORM_H_

#include <string_view>

#include "converter/ir/graph.h"
#include "converter/target/profile.h"

namespace qconv {

// The metadata by which a model with such a spelling names the front end that they are meant for.
inline constexpr std::string_view kSpelledForKey = "qconv.frontend";

// Makes a Clip of a Requantize, at the ends of its grids. Simplifiers would delete an Identity, and
// the grid on it.
void WriteAsClip(Graph& graph, Node& requantize);

// The same model in the spelling of the target's importer; all that differs between front ends.
// An op that it wants spelled out becomes the group of nodes that it fuses again, with no grids
// inside. If it cannot take two Q/DQ pairs in a row, each change of type rides on a Clip.
absl::StatusOr<Model> DecomposedForm(Model model, const Profile& profile);

}  // namespace qconv

#endif  // QCONV_EMIT_DECOMPOSED_FORM_H_
