#include "converter/formats/onnx/onnx_tensor.h"

#include <bit>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "converter/base/text.h"
#include "onnx/onnx_pb.h"

namespace qconv {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX payloads are little-endian");

Tensor Unpack(DType dtype, const Shape& shape, std::string_view payload) {
  const int bits = BitsOf(dtype);
  if (bits >= 8) return Tensor::FromBytes(dtype, shape, payload);
  Tensor codes = Tensor::Unfilled(dtype, shape);
  const std::span<uint8_t> out = codes.mutable_elements<uint8_t>();
  const int mask = (1 << bits) - 1;
  const int sign = IsSigned(dtype) ? 1 << (bits - 1) : 0;
  for (size_t i = 0; i < out.size(); ++i) {
    const int field = static_cast<uint8_t>(payload[i * bits / 8]) >> (i * bits % 8) & mask;
    out[i] = static_cast<uint8_t>((field ^ sign) - sign);
  }
  return codes;
}

// The elements where they lie in the file, if they can be used there. Their pages leave resident
// memory when the last copy of the tensor goes.
Tensor InFile(const std::shared_ptr<const MappedFile>& file, std::string_view payload, DType dtype,
              const Shape& shape) {
  constexpr size_t kWorthAView = 1 << 16;
  const size_t offset = payload.data() - file->bytes().data();
  const bool is_usable = BitsOf(dtype) >= 8 && offset % BytesOf(dtype) == 0 &&
                         offset + payload.size() + kCacheLine <= file->bytes().size();
  if (is_usable && payload.size() >= kWorthAView) {
    const auto release = [file, payload](char* /*start*/) { file->Release(payload); };
    return {dtype, shape, Buffer(const_cast<char*>(payload.data()), release)};
  }
  Tensor copy = Unpack(dtype, shape, payload);
  file->Release(payload);
  return copy;
}

// The low `width` bytes of each number.
template <typename Numbers>
std::string LowBytes(const Numbers& numbers, size_t width) {
  std::string bytes;
  for (const auto number : numbers) bytes.append(reinterpret_cast<const char*>(&number), width);
  return bytes;
}

std::string InlinePayload(const onnx::TensorProto& proto, DType dtype) {
  if (proto.has_raw_data()) return proto.raw_data();
  switch (dtype) {
    case DType::kFloat32:
      return LowBytes(proto.float_data(), 4);
    case DType::kFloat64:
      return LowBytes(proto.double_data(), 8);
    case DType::kInt64:
      return LowBytes(proto.int64_data(), 8);
    case DType::kUInt32:
    case DType::kUInt64:
      return LowBytes(proto.uint64_data(), BytesOf(dtype));
    default:
      return LowBytes(proto.int32_data(), BytesOf(dtype));
  }
}

absl::Status WrongSize(DType dtype, const Shape& shape, uint64_t size) {
  return BadInput("it has ", size, " bytes of data, but ", NameOf(dtype), ToString(shape),
                  " needs ", PayloadSize(dtype, shape), "; export or copy the model again");
}

absl::StatusOr<Constant> ImportExternal(const onnx::TensorProto& proto, DType dtype,
                                        const Shape& shape, ExternalData& external) {
  const uint64_t needed = PayloadSize(dtype, shape);
  std::string location;
  uint64_t offset = 0;
  uint64_t length = needed;
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if ((entry.key() == "offset" && !absl::SimpleAtoi(entry.value(), &offset)) ||
        (entry.key() == "length" && !absl::SimpleAtoi(entry.value(), &length))) {
      return BadInput("its external data has the ", entry.key(), " ", Quoted(entry.value()));
    }
  }
  if (length != needed) return WrongSize(dtype, shape, length);
  ABSL_ASSIGN_OR_RETURN(const auto file, external.Open(location));
  if (offset > file->bytes().size() || length > file->bytes().size() - offset) {
    return BadInput("its external data file ", Quoted(location), " is too short; copy it again");
  }
  const std::string_view payload = file->bytes().substr(offset, length);
  return Constant::Lazy(dtype, shape, [file, payload, dtype, shape](ThreadPool* /*pool*/) {
    return InFile(file, payload, dtype, shape);
  });
}

}  // namespace

absl::StatusOr<Constant> ImportTensor(const onnx::TensorProto& proto, ExternalData& external) {
  const auto dtype = static_cast<DType>(proto.data_type());
  if (BitsOf(dtype) == 0 || static_cast<int>(dtype) != proto.data_type()) {
    return Unsupported("constants of type ", onnx::TensorProto::DataType_Name(proto.data_type()),
                       " (", proto.data_type(), ") are not supported");
  }
  const Shape shape(proto.dims().begin(), proto.dims().end());
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
    return ImportExternal(proto, dtype, shape, external);
  }
  const std::string payload = InlinePayload(proto, dtype);
  if (std::ssize(payload) != PayloadSize(dtype, shape)) {
    return WrongSize(dtype, shape, payload.size());
  }
  return Constant(Unpack(dtype, shape, payload));
}

void ExportTensorHeader(const Constant& constant, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int>(constant.dtype()));
  proto.mutable_dims()->Assign(constant.shape().begin(), constant.shape().end());
}

absl::Status ExportTensor(const Constant& constant, onnx::TensorProto& proto) {
  ABSL_ASSIGN_OR_RETURN(const Tensor tensor, constant.Materialize());
  ExportTensorHeader(constant, proto);
  proto.set_raw_data(Payload(tensor).bytes());
  return absl::OkStatus();
}

int64_t PayloadSize(DType dtype, const Shape& shape) {
  return (ElementCount(shape) * BitsOf(dtype) + 7) / 8;
}

Tensor Payload(const Tensor& tensor) {
  const int bits = BitsOf(tensor.dtype());
  if (bits >= 8) return tensor;
  Tensor packed(DType::kUInt8, {PayloadSize(tensor.dtype(), tensor.shape())});
  const std::span<uint8_t> bytes = packed.mutable_elements<uint8_t>();
  const std::span<const uint8_t> codes = tensor.elements<uint8_t>();
  for (size_t i = 0; i < codes.size(); ++i)
    bytes[i * bits / 8] |= (codes[i] & ((1 << bits) - 1)) << (i * bits % 8);
  return packed;
}

TensorType ImportType(const onnx::TypeProto& proto) {
  if (!proto.has_tensor_type()) return {.opaque = proto.SerializeAsString()};
  TensorType type{.dtype = static_cast<DType>(proto.tensor_type().elem_type())};
  if (!proto.tensor_type().has_shape()) return type;
  type.shape.emplace();
  for (const auto& dim : proto.tensor_type().shape().dim()) {
    type.shape->push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? dim.dim_value() : kDynamic);
    type.symbols.push_back(dim.dim_param());
  }
  if (type.is_static()) type.symbols.clear();
  return type;
}

void ExportType(const TensorType& type, onnx::TypeProto& proto) {
  if (!type.opaque.empty() && proto.ParseFromString(type.opaque)) return;
  proto.mutable_tensor_type()->set_elem_type(static_cast<int>(type.dtype));
  if (!type.shape) return;
  auto& shape = *proto.mutable_tensor_type()->mutable_shape();
  for (size_t axis = 0; axis < type.shape->size(); ++axis) {
    auto& dim = *shape.add_dim();
    if ((*type.shape)[axis] != kDynamic) {
      dim.set_dim_value((*type.shape)[axis]);
    } else if (axis < type.symbols.size() && !type.symbols[axis].empty()) {
      dim.set_dim_param(type.symbols[axis]);
    }
  }
}

}  // namespace qconv
