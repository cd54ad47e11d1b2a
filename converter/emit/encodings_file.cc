#include "converter/emit/encodings_file.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "converter/base/text.h"
#include "nlohmann/json.hpp"

namespace qconv {
namespace {

// Keys are sorted, which unlike keeping their order is fast for any number of them.
using Json = nlohmann::json;
using enum EncodingsVersion;

const KeepFloat* FloatOf(const Value& value) { return std::get_if<KeepFloat>(&value.quant.form); }

// Before version 2.0.0 no axis is stored, and a reader takes that of the consumer.
bool AxisIsImplied(const Graph& graph, const OpRegistry& ops, const Value& value) {
  return value.encoding()->per_tensor() || value.type.rank() == 1 ||
         std::ranges::all_of(value.uses, [&](Use use) {
           return ops.ChannelAxis(graph, use) == value.encoding()->granularity().axis;
         });
}

// What a version cannot say of a value; empty if it can say all.
std::string Misfit(const Graph& graph, const OpRegistry& ops, const Value& value,
                   EncodingsVersion version) {
  const Encoding* grid = value.encoding();
  if (grid == nullptr) {
    return version == kOperator || FloatOf(value)->dtype == DType::kBFloat16
               ? absl::StrCat("stays ", value.quant.ToString())
               : "";
  }
  if (version != kOperator && !grid->per_tensor() && !grid->per_axis())
    return "has a scale for each block";
  if (version == kDictionary && grid->type().bits < 4) return "has fewer than 4 bits";
  if (version != kOperator && !AxisIsImplied(graph, ops, value))
    return "has scales along an axis that its reader does not imply";
  return "";
}

// Those versions number codes from zero, and call a grid symmetric to mean that it is signed.
double OffsetOf(const Encoding& grid, size_t channel) {
  return static_cast<double>(grid.type().min() - grid.zero_point(channel));
}
bool IsSymmetric(const Encoding& grid) { return grid.type().is_signed && grid.symmetric(); }

// The converter recomputes scale and offset from min and max, so those get a double's digits.
Json DictionaryEntry(const Value& value) {
  if (const KeepFloat* kept = FloatOf(value))
    return Json::array({{{"bitwidth", BitsOf(kept->dtype)}, {"dtype", "float"}}});
  const Encoding& grid = *value.encoding();
  const auto steps = static_cast<double>(grid.type().max() - grid.type().min());
  Json channels = Json::array();
  for (size_t i = 0; i < grid.scales().size(); ++i) {
    const double scale = grid.scale(i);
    const double offset = OffsetOf(grid, i);
    channels.push_back({{"bitwidth", grid.type().bits},
                        {"dtype", "int"},
                        {"is_symmetric", IsSymmetric(grid) ? "True" : "False"},
                        {"min", scale * offset},
                        {"max", scale * (offset + steps)},
                        {"scale", scale},
                        {"offset", static_cast<int64_t>(offset)}});
  }
  return channels;
}

Json ListEntry(const Value& value) {
  if (const KeepFloat* kept = FloatOf(value)) {
    return {{"name", value.name},
            {"dtype", "FLOAT"},
            {"bw", BitsOf(kept->dtype)},
            {"enc_type", "PER_TENSOR"}};
  }
  const Encoding& grid = *value.encoding();
  Json offsets = Json::array();
  for (size_t i = 0; i < grid.scales().size(); ++i)
    offsets.push_back(static_cast<int64_t>(OffsetOf(grid, i)));
  return {{"name", value.name},
          {"dtype", "INT"},
          {"bw", grid.type().bits},
          {"enc_type", grid.per_tensor() ? "PER_TENSOR" : "PER_CHANNEL"},
          {"is_sym", IsSymmetric(grid)},
          {"scale", grid.scales()},
          {"offset", offsets}};
}

template <typename T>
Json Nested(std::span<const T> numbers, std::span<const int64_t> sizes) {
  if (sizes.empty()) return numbers[0];
  const size_t each = numbers.size() / sizes[0];
  Json list = Json::array();
  for (size_t at = 0; at < numbers.size(); at += each)
    list.push_back(Nested(numbers.subspan(at, each), sizes.subspan(1)));
  return list;
}

Json OperatorEntry(const Value& value) {
  const Encoding& grid = *value.encoding();
  const Granularity& granularity = grid.granularity();
  const Shape sizes = granularity.ScaleShape(value.type.shape.value_or(Shape()));
  Json entry = {{"name", value.name},
                {"output_dtype", grid.type().name()},
                {"y_scale", Nested<float>(grid.scales(), sizes)},
                {"y_zero_point", Nested<int64_t>(grid.zero_points(), sizes)}};
  if (!grid.per_tensor()) entry["axis"] = granularity.axis;
  if (granularity.block_size > 0) entry["block_size"] = granularity.block_size;
  return entry;
}

absl::StatusOr<EncodingsText> Write(const Graph& graph, const OpRegistry& ops,
                                    EncodingsVersion version) {
  Json file = {{"version", NameOf(version)}};
  if (version != kOperator) {
    file["activation_encodings"] = file["param_encodings"] =
        version == kList ? Json::array() : Json::object();
  }
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    const bool is_written = !value.constant || !value.uses.empty() || value.is_output;
    if (!is_written || (value.encoding() == nullptr && FloatOf(value) == nullptr)) continue;
    if (const std::string misfit = Misfit(graph, ops, value, version); !misfit.empty()) {
      return Unsupported("encodings of version ", NameOf(version), " cannot say that ",
                         Quoted(value.name), " ", misfit,
                         "; choose another --encodings-version, or --format qdq");
    }
    const char* section = value.constant ? "param_encodings" : "activation_encodings";
    if (version == kDictionary) file[section][value.name] = DictionaryEntry(value);
    if (version == kList) file[section].push_back(ListEntry(value));
    if (version == kOperator) file["encodings"].push_back(OperatorEntry(value));
  }
  try {
    return EncodingsText{version, file.dump(1) + "\n"};
  } catch (const Json::type_error&) {
    return Unsupported("a tensor's name is not UTF-8, so JSON cannot hold it; use --format qdq");
  }
}

}  // namespace

std::string_view NameOf(EncodingsVersion version) {
  constexpr std::array kNames = {"0.6.1", "1.0.0", "2.0.0"};
  return kNames.at(static_cast<size_t>(version));
}

absl::StatusOr<EncodingsText> EncodingsFileOf(const Graph& graph, const OpRegistry& ops,
                                              std::optional<EncodingsVersion> version) {
  if (version) return Write(graph, ops, *version);
  absl::StatusOr<EncodingsText> text;
  for (const EncodingsVersion candidate : kEncodingsVersions) {
    text = Write(graph, ops, candidate);
    if (text.ok()) break;
  }
  return text;
}

}  // namespace qconv
