#ifndef QCONV_CHECK_JOURNAL_FINDINGS_H_
#define QCONV_CHECK_JOURNAL_FINDINGS_H_

#include "converter/check/finding.h"
#include "converter/rewrite/journal.h"
#include "converter/target/profile.h"

namespace qconv {

// What only a conversion finds out: masks, lost inputs, and the facts of the target that its edits
// had to cite but that no op shows by itself.
Findings FindInJournal(const Journal& journal, const Graph& input, const Profile& profile);

}  // namespace qconv

#endif  // QCONV_CHECK_JOURNAL_FINDINGS_H_
