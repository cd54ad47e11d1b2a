#ifndef QCONV_DRIVER_TOOLKIT_H_
#define QCONV_DRIVER_TOOLKIT_H_

#include <vector>

#include "converter/base/progress.h"
#include "converter/match/rule.h"
#include "converter/ops/registry.h"
#include "converter/rewrite/pass_manager.h"

namespace qconv {

// What qconv knows and can do. The caller fills it, so that others can add to it.
struct Toolkit {
  OpRegistry ops;
  std::vector<Rule> rules;
  PassManager passes;
  Progress progress;
};

}  // namespace qconv

#endif  // QCONV_DRIVER_TOOLKIT_H_
