#ifndef QCONV_DRIVER_DEVICE_COST_H_
#define QCONV_DRIVER_DEVICE_COST_H_

#include <cstdint>

#include "converter/ops/registry.h"

namespace qconv {

// What a converted model holds that makes it slower on the device.
struct DeviceCost {
  int64_t barriers = 0;
  int64_t conversions = 0;      // from one grid to another
  int64_t widened_weights = 0;  // with more bits than their entries
};

// `input` is the graph before the passes.
DeviceCost CountCosts(const Graph& input, const Graph& final, const OpRegistry& ops);

}  // namespace qconv

#endif  // QCONV_DRIVER_DEVICE_COST_H_
