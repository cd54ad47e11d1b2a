#ifndef QCONV_DRIVER_NEXT_COMMANDS_H_
#define QCONV_DRIVER_NEXT_COMMANDS_H_

#include <string>
#include <vector>

#include "converter/ir/graph.h"
#include "converter/rewrite/rewriter.h"
#include "converter/target/profile.h"

namespace qconv {

// The profile's commands for the model at `path`, ready to paste into a POSIX shell.
std::vector<Toolchain> NextCommands(const Profile& profile, const Graph& graph,
                                    const std::string& path, OutputFormat format);

}  // namespace qconv

#endif  // QCONV_DRIVER_NEXT_COMMANDS_H_
