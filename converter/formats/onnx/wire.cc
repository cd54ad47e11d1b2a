#include "converter/formats/onnx/wire.h"

#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converter/base/limits.h"

namespace qconv {
namespace {

constexpr size_t kLargestInlinePayload = 1024;
constexpr int kMaxDepth = 3 * kMostNesting;  // a body is a graph, in an attribute, in a node

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

// The messages on the way from a model to a tensor.
enum class Message : uint8_t { kModel, kGraph, kNode, kAttribute, kTensor, kOther };

Message TypeOfField(Message parent, uint64_t field) {
  using enum Message;
  if (parent == kModel && field == kModelGraphField) return kGraph;
  if (parent == kGraph && field == 1) return kNode;
  if (parent == kGraph && field == kGraphInitializerField) return kTensor;
  if (parent == kNode && field == 5) return kAttribute;
  if (parent == kAttribute && field == 5) return kTensor;
  if (parent == kAttribute && field == 6) return kGraph;
  return kOther;
}

std::string Varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string Delimited(int field, std::string_view content) {
  return absl::StrCat(FieldHeader(field, content.size()), content);
}

// The fields external_data (13) and data_location (14) of a TensorProto.
std::string ExternalReference(size_t offset, size_t length) {
  const auto entry = [](std::string_view key, std::string_view text) {
    return Delimited(13, Delimited(1, key) + Delimited(2, text));
  };
  return absl::StrCat(entry("location", kSameFile), entry("offset", absl::StrCat(offset)),
                      entry("length", absl::StrCat(length)), Varint(14 << 3), Varint(1));
}

class Walker {
 public:
  explicit Walker(std::string_view file) : file_(file) {}

  absl::Status Copy(std::string_view rest, Message type, int depth, std::string& out) const {
    if (depth > kMaxDepth)
      return BadInput("its subgraphs are nested too deeply: the limit is ", kMostNesting);
    std::string reference;
    while (!rest.empty()) {
      const std::string_view field = rest;
      ABSL_ASSIGN_OR_RETURN(const uint64_t tag, TakeVarint(rest));
      if (tag >> 3 == 0) return Damaged(field);
      const auto wire_type = static_cast<WireType>(tag & 7);
      ABSL_ASSIGN_OR_RETURN(const std::string_view content, TakeContent(wire_type, rest));
      const bool delimited = wire_type == WireType::kDelimited;
      const Message inner = TypeOfField(type, tag >> 3);
      if (delimited && inner != Message::kOther && content.size() > kLargestInlinePayload) {
        std::string copy;
        ABSL_RETURN_IF_ERROR(Copy(content, inner, depth + 1, copy));
        out += Delimited(static_cast<int>(tag >> 3), copy);
      } else if (delimited && type == Message::kTensor && tag >> 3 == kTensorRawDataField) {
        reference = ExternalReference(content.data() - file_.data(), content.size());
      } else if (std::cmp_greater(out.size() + content.size(), kMostProtobufBytes)) {
        return BadInput("without its weights it passes protobuf's limit of 2 GB");
      } else {
        out += field.substr(0, field.size() - rest.size());
      }
    }
    out += reference;  // last, so that it overrides a data_location of the tensor's own
    return absl::OkStatus();
  }

 private:
  absl::Status Damaged(std::string_view rest) const {
    return BadInput("it is cut short or damaged at byte ", rest.data() - file_.data());
  }

  absl::StatusOr<uint64_t> TakeVarint(std::string_view& rest) const {
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest.front());
      rest.remove_prefix(1);
      number |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return number;
    }
    return Damaged(rest);
  }

  absl::StatusOr<std::string_view> TakeContent(WireType wire_type, std::string_view& rest) const {
    uint64_t length = 0;
    if (wire_type == WireType::kVarint || wire_type == WireType::kDelimited) {
      ABSL_ASSIGN_OR_RETURN(const uint64_t number, TakeVarint(rest));
      length = wire_type == WireType::kDelimited ? number : 0;
    } else if (wire_type == WireType::kFixed32 || wire_type == WireType::kFixed64) {
      length = wire_type == WireType::kFixed32 ? 4 : 8;
    } else {
      return Damaged(rest);
    }
    if (length > rest.size()) return Damaged(rest);
    const std::string_view content = rest.substr(0, length);
    rest.remove_prefix(length);
    return content;
  }

  std::string_view file_;
};

}  // namespace

absl::StatusOr<std::string> DetachPayloads(std::string_view model) {
  std::string skeleton;
  ABSL_RETURN_IF_ERROR(Walker(model).Copy(model, Message::kModel, 0, skeleton));
  return skeleton;
}

std::string FieldHeader(int field, uint64_t length) {
  return Varint(static_cast<uint64_t>(field) << 3 | static_cast<int>(WireType::kDelimited)) +
         Varint(length);
}

}  // namespace qconv
