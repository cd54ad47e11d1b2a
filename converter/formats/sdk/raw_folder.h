#ifndef QCONV_FORMATS_SDK_RAW_FOLDER_H_
#define QCONV_FORMATS_SDK_RAW_FOLDER_H_

#include <string>
#include <vector>

#include "converter/base/status.h"
#include "converter/formats/sdk/input_list.h"

namespace qconv {

// The samples in a folder of .raw or .bin files, in the natural order of their paths: 2 before 10.
// With several inputs, a file belongs to the one whose name is in its path, as in `mask/0.raw`,
// `0/mask.raw` or `mask_0.raw`.
absl::StatusOr<std::vector<ListedSample>> ListRawFolder(const std::string& folder,
                                                        const std::vector<std::string>& inputs);

}  // namespace qconv

#endif  // QCONV_FORMATS_SDK_RAW_FOLDER_H_
