#ifndef QCONV_DRIVER_MODEL_FOLDER_H_
#define QCONV_DRIVER_MODEL_FOLDER_H_

#include "converter/driver/load.h"

namespace qconv {

// If the model's path is a folder, as AI Hub packs an export, names the model in it, and the
// encodings unless they are given.
absl::Status LookIntoFolder(InputFiles& files);

}  // namespace qconv

#endif  // QCONV_DRIVER_MODEL_FOLDER_H_
