#ifndef QCONV_CLI_CONSOLE_H_
#define QCONV_CLI_CONSOLE_H_

#include <ostream>
#include <string>
#include <vector>

#include "converter/driver/convert.h"
#include "converter/driver/run.h"

namespace qconv {

// One screen: what changed, the ledger, what stays float, the verdict, and what to run next.
void PrintSummary(const Conversion& conversion, std::ostream& out);
void PrintSummary(const RunModelOptions& options, const RunSummary& summary, std::ostream& out);

// The first few of each kind, errors last, where they stay in view.
void PrintDiagnostics(const Diagnostics& diagnostics, bool strict, const std::string& model,
                      std::ostream& out);

void PrintTargets(const std::vector<Profile>& profiles, std::ostream& out);

}  // namespace qconv

#endif  // QCONV_CLI_CONSOLE_H_
