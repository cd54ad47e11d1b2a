#include "converter/formats/onnx/onnx_metadata.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "onnx/onnx_pb.h"

namespace qconv {

std::string MetadataOf(const Model& model, std::string_view key) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(model.annotations)) return "";
  for (const auto& property : proto.metadata_props()) {
    if (property.key() == key) return property.value();
  }
  return "";
}

void SetMetadata(Model& model, std::string_view key, std::string_view value) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(model.annotations)) return;  // the writer reports it
  auto& properties = *proto.mutable_metadata_props();
  const auto found =
      std::ranges::find_if(properties, [&](const auto& other) { return other.key() == key; });
  if (value.empty()) {
    if (found == properties.end()) return;
    properties.erase(found);
    model.annotations = proto.SerializeAsString();
    return;
  }
  auto& property = found == properties.end() ? *properties.Add() : *found;
  property.set_key(key);
  property.set_value(value);
  model.annotations = proto.SerializeAsString();
}

}  // namespace qconv
