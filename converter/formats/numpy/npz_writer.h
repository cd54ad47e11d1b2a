#ifndef QCONV_FORMATS_NUMPY_NPZ_WRITER_H_
#define QCONV_FORMATS_NUMPY_NPZ_WRITER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "converter/base/atomic_file.h"
#include "converter/base/status.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// Writes an .npz sample by sample, and keeps none in memory. It is uncompressed and has no time
// stamps, so the same arrays give the same bytes.
class NpzWriter {
 public:
  // With `samples`, each array gets a first axis of that size. Without, it is appended once.
  static absl::StatusOr<NpzWriter> Create(const std::string& path, std::optional<int64_t> samples);

  absl::Status Append(const std::string& name, const Tensor& sample);

  // The file, to be committed.
  absl::StatusOr<std::unique_ptr<AtomicFile>> Finish() &&;

 private:
  // Its .npy form, in the spool.
  struct Member {
    DType dtype;
    Shape sample_shape;
    int64_t begin;
    int64_t filled_to;
  };

  std::optional<int64_t> samples_;
  std::unique_ptr<AtomicFile> archive_;
  std::unique_ptr<AtomicFile> spool_;  // never committed
  int64_t spool_size_ = 0;
  std::map<std::string, Member> members_;
};

// The draft of a whole file. Each sample has one tensor for each name.
absl::StatusOr<std::unique_ptr<AtomicFile>> DraftNpz(
    const std::string& path, const std::vector<std::string>& names,
    const std::vector<std::vector<Tensor>>& samples);

}  // namespace qconv

#endif  // QCONV_FORMATS_NUMPY_NPZ_WRITER_H_
