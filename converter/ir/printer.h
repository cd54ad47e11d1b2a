#ifndef QCONV_IR_PRINTER_H_
#define QCONV_IR_PRINTER_H_

#include <string>

#include "converter/ir/graph.h"

namespace qconv {

// The graph as text for people, one line a value. Scales keep all their digits.
std::string ToString(const Graph& graph);

}  // namespace qconv

#endif  // QCONV_IR_PRINTER_H_
