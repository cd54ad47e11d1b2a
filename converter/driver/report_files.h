#ifndef QCONV_DRIVER_REPORT_FILES_H_
#define QCONV_DRIVER_REPORT_FILES_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "converter/base/atomic_file.h"

namespace qconv {

// The drafts of the reports that a command was asked for. A name that ends in .html gets a page,
// and any other gets JSON.
class ReportFiles {
 public:
  enum class Kinds : uint8_t { kJson, kJsonAndPage };

  // `others` are the files that the command reads or writes.
  static absl::StatusOr<ReportFiles> Create(const std::vector<std::string>& paths,
                                            const std::vector<std::string>& others,
                                            Kinds kinds = Kinds::kJson);

  // Each text is made only if it is wanted.
  absl::Status Write(const std::function<std::string()>& json,
                     const std::function<std::string()>& page = nullptr);
  absl::Status Commit();

  absl::Status WriteAndCommit(const std::function<std::string()>& json,
                              const std::function<std::string()>& page = nullptr) {
    ABSL_RETURN_IF_ERROR(Write(json, page));
    return Commit();
  }

 private:
  std::vector<std::unique_ptr<AtomicFile>> json_;
  std::vector<std::unique_ptr<AtomicFile>> pages_;
};

}  // namespace qconv

#endif  // QCONV_DRIVER_REPORT_FILES_H_
