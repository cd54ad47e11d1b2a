#ifndef QCONV_TARGET_TRAITS_H_
#define QCONV_TARGET_TRAITS_H_

#include <optional>
#include <string>
#include <string_view>

#include "converter/target/judge.h"

namespace qconv {

// A profile states a form by attributes and by traits: what else can be seen of a node, such as its
// rank or which operands are constant. docs/profiles.md lists them.

bool IsTrait(std::string_view name);

// The first attribute or trait of the form that the node does not fit, if there is one. What the
// node lacks, or what is not known yet, fits.
std::optional<std::string> Misfit(const Site& site, const Form& form);

// The same for another node that would stand at this site.
std::optional<std::string> Misfit(const Site& site, const Node& node, const Form& form);

// Whether the fact is about this node: about its op, and each name of its `when` has at least one
// of the values that are listed. What the node lacks, or what is not known yet, has none.
bool IsAbout(const Fact& fact, const Site& site);

// As in "rank = 5".
std::string DescribeTrait(const Site& site, const std::string& name);

}  // namespace qconv

#endif  // QCONV_TARGET_TRAITS_H_
