#ifndef QCONV_KERNELS_INTERNAL_RESCALER_H_
#define QCONV_KERNELS_INTERNAL_RESCALER_H_

#include <cstdint>

#include "converter/kernels/internal/kernels.h"

namespace qconv {

// Moves codes from one grid to another.
class Rescaler {
 public:
  Rescaler(const Encoding& from, const Encoding& to, Ties ties);

  Codes operator()(const Codes& codes, Workspace& workspace) const;

 private:
  OutputGrid to_;
  int32_t zero_point_;
  double multiplier_;
  bool changes_;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_RESCALER_H_
