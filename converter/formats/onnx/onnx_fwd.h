#ifndef QCONV_FORMATS_ONNX_ONNX_FWD_H_
#define QCONV_FORMATS_ONNX_ONNX_FWD_H_

// Lets the headers of this module name ONNX's messages without including protobuf.
namespace onnx {

class AttributeProto;
class GraphProto;
class ModelProto;
class NodeProto;
class TensorProto;
class TypeProto;

}  // namespace onnx

#endif  // QCONV_FORMATS_ONNX_ONNX_FWD_H_
