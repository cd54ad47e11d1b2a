#ifndef QCONV_DRIVER_CASE_FOLDER_H_
#define QCONV_DRIVER_CASE_FOLDER_H_

#include <string>
#include <string_view>
#include <vector>

#include "converter/ops/registry.h"

namespace qconv {

// Fails if the folder holds anything.
absl::Status CheckFolderIsFree(const std::string& folder);

// A small model with samples, as `qconv extract` and --reproducer write it.
struct CaseFolder {
  std::string folder;
  bool has_encodings = false;  // and a float model; otherwise the model is in the QDQ form

  std::string Path(std::string_view name) const;
  std::vector<std::string> Files() const;
  absl::Status Make() const;

  // `others` are the files that must not be written over. With no samples, only the model is
  // written. Returns the name of the model's external data, if it has any.
  absl::StatusOr<std::string> Write(Model model, const std::vector<Tensors>& inputs,
                                    const std::vector<Tensors>& expected, const OpRegistry& ops,
                                    std::vector<std::string> others) const;
};

}  // namespace qconv

#endif  // QCONV_DRIVER_CASE_FOLDER_H_
