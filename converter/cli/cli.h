#ifndef QCONV_CLI_CLI_H_
#define QCONV_CLI_CLI_H_

#include "converter/cli/console.h"

namespace qconv {

inline constexpr int kExitDone = 0;
inline constexpr int kExitModelFault = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitBug = 3;

// The whole program. Returns its exit status: 0 done, 1 the model has a fault or something
// differs, 2 wrong usage or unreadable input, 3 a bug in qconv.
int RunCommandLine(int argc, const char* const* argv, Console& console);

}  // namespace qconv

#endif  // QCONV_CLI_CLI_H_
