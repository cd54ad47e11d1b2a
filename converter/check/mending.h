#ifndef QCONV_CHECK_MENDING_H_
#define QCONV_CHECK_MENDING_H_

#include "converter/check/finding.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// Marks each finding that a conversion mends. `remaining` are those of the converted graph. An edit
// may rename a tensor and leave its op at fault, so each is followed back through the journal.
void MarkMended(Findings& findings, const Findings& remaining, const Graph& given,
                const Graph& converted, const Journal& journal);

}  // namespace qconv

#endif  // QCONV_CHECK_MENDING_H_
