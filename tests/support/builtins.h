#ifndef QCONV_TESTS_SUPPORT_BUILTINS_H_
#define QCONV_TESTS_SUPPORT_BUILTINS_H_

#include "converter/cases/workbench.h"
#include "converter/toolkit/toolkit_loader.h"

namespace qconv {

inline const Toolkit& Builtins() {
  static const Toolkit toolkit = LoadToolkit().value();
  return toolkit;
}

inline absl::Status RunBuiltinPasses(Workbench& bench) {
  ABSL_ASSIGN_OR_RETURN(bench.profile, Builtins().targets.Load({}));
  return bench.RunPasses(Builtins().passes);
}

}  // namespace qconv

#endif  // QCONV_TESTS_SUPPORT_BUILTINS_H_
