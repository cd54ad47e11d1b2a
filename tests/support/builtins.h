#ifndef QCONV_TESTS_SUPPORT_BUILTINS_H_
#define QCONV_TESTS_SUPPORT_BUILTINS_H_

#include "converter/plugin/toolkit_loader.h"

namespace qconv {

inline const Toolkit& Builtins() {
  static const Toolkit toolkit = LoadToolkit().value();
  return toolkit;
}

}  // namespace qconv

#endif  // QCONV_TESTS_SUPPORT_BUILTINS_H_
