#ifndef QCONV_DRIVER_DEPARTURES_H_
#define QCONV_DRIVER_DEPARTURES_H_

#include <string>
#include <vector>

#include "converter/check/importer_view.h"

namespace qconv {

// A node that the target computes otherwise than ONNX defines.
struct Departure {
  NodeId node;
  std::string what;
};

// Edits the view's graph, so that by ONNX's definitions it gives what the target would.
absl::StatusOr<std::vector<Departure>> ApplyDepartures(ImporterView& view, const OpRegistry& ops,
                                                       const Profile& profile);

}  // namespace qconv

#endif  // QCONV_DRIVER_DEPARTURES_H_
