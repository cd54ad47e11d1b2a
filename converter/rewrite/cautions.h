#ifndef QCONV_REWRITE_CAUTIONS_H_
#define QCONV_REWRITE_CAUTIONS_H_

#include <functional>
#include <set>
#include <string>

namespace qconv {

// What a run of the samples has shown to be wrong with an earlier try at the conversion. The passes
// then choose otherwise at these tensors. They are given by name, which every try has in common.
struct Cautions {
  using Names = std::set<std::string, std::less<>>;

  Names widened;     // the grid that qconv chooses must have 16 bits
  Names left_float;  // even those are too few, so it gets none
  Names kept_grids;  // its grid clips, so no rule may drop it
  Names disproved;   // it holds other numbers than an edit assumed

  bool operator==(const Cautions&) const = default;
};

}  // namespace qconv

#endif  // QCONV_REWRITE_CAUTIONS_H_
