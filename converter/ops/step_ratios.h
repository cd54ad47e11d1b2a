#ifndef QCONV_OPS_STEP_RATIOS_H_
#define QCONV_OPS_STEP_RATIOS_H_

#include "converter/quant/encoding.h"

namespace qconv {

// What a step of each input of a binary op, their product and their quotient are worth in steps of
// the output.
struct StepRatios {
  StepRatios(const Encoding& first, const Encoding& second, const Encoding& output)
      : a(static_cast<double>(first.scale()) / output.scale()),
        b(static_cast<double>(second.scale()) / output.scale()),
        product(a * second.scale()),
        quotient(a / second.scale()) {}

  double a;
  double b;
  double product;
  double quotient;
};

}  // namespace qconv

#endif  // QCONV_OPS_STEP_RATIOS_H_
