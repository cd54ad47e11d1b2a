#ifndef QCONV_COMPARE_ACCURACY_H_
#define QCONV_COMPARE_ACCURACY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// One whole number for each answer: the only array of an .npz, an .npy, or a text file.
absl::StatusOr<std::vector<int64_t>> ReadLabels(const std::string& path);

// The share of the answers whose highest score, along the last axis, is at their label. An answer
// of whole numbers is the class itself. `labels` holds equally many for each answer.
absl::StatusOr<double> TopOneAccuracy(const std::vector<Tensor>& answers,
                                      const std::vector<int64_t>& labels);

}  // namespace qconv

#endif  // QCONV_COMPARE_ACCURACY_H_
