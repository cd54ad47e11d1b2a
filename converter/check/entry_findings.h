#ifndef QCONV_CHECK_ENTRY_FINDINGS_H_
#define QCONV_CHECK_ENTRY_FINDINGS_H_

#include <vector>

#include "converter/check/finding.h"
#include "converter/formats/aimet/encodings_reader.h"

namespace qconv {

// The faults of an encodings file that need no model to be seen, beyond those that reading it
// finds.
Findings FindEntryFaults(const std::vector<FileEntry>& entries);

// What reading and binding said, with the severity that it has if nothing is converted.
Findings AsFindings(const Diagnostics& diagnostics);

}  // namespace qconv

#endif  // QCONV_CHECK_ENTRY_FINDINGS_H_
