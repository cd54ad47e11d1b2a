#ifndef QCONV_BASE_JOINT_COMMIT_H_
#define QCONV_BASE_JOINT_COMMIT_H_

#include <string>
#include <vector>

#include "converter/base/atomic_file.h"

namespace qconv {

// Replaces several files of one folder at one instant. A rename replaces only one, so for a moment
// each name is a link through one shared link, and that one is switched from old to new.
//
// Where the file system has no links, or a name is a link of the user's, they go one by one.
absl::Status CommitTogether(const std::vector<AtomicFile*>& files);

// A kill in that moment leaves links that lead to the old files or to the new ones, all alike.
// This makes them files again. `first` is the path of the first of those files.
absl::Status TidyInterruptedCommit(const std::string& first);

}  // namespace qconv

#endif  // QCONV_BASE_JOINT_COMMIT_H_
