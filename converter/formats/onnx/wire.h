#ifndef QCONV_FORMATS_ONNX_WIRE_H_
#define QCONV_FORMATS_ONNX_WIRE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "converter/base/status.h"

namespace qconv {

// Protobuf's wire format, for the two things that its library cannot do without copying weights.

// The external-data location that means "the model file itself". ONNX's checker lets it pass.
inline constexpr std::string_view kSameFile = "#";

// A serialized ModelProto in which each large raw_data has become an external-data reference to
// where it lies in `model`. Parsing the result copies no weights.
absl::StatusOr<std::string> DetachPayloads(std::string_view model);

// The tag and length that precede a length-delimited field's content.
std::string FieldHeader(int field, uint64_t length);

// Field numbers, from onnx.proto.
inline constexpr int kModelGraphField = 7;
inline constexpr int kGraphInitializerField = 5;
inline constexpr int kTensorRawDataField = 9;

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_WIRE_H_
