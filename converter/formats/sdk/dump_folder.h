#ifndef QCONV_FORMATS_SDK_DUMP_FOLDER_H_
#define QCONV_FORMATS_SDK_DUMP_FOLDER_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace qconv {

// The files that snpe-net-run or qnn-net-run wrote for one line of its input list.
struct DumpedRun {
  int64_t sample;
  std::map<std::string, std::string> files;  // by the path below Result_N, without .raw
};

// The Result_N folders of `folder`, in the order of N. A folder with none is itself one run.
absl::StatusOr<std::vector<DumpedRun>> ListDump(const std::string& folder);

}  // namespace qconv

#endif  // QCONV_FORMATS_SDK_DUMP_FOLDER_H_
