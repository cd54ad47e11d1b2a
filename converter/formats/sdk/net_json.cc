#include "converter/formats/sdk/net_json.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "converter/base/status.h"
#include "converter/base/text.h"
#include "simdjson.h"

namespace qconv {
namespace {

using simdjson::dom::element;

// A data type is its kind times 256, plus its width with decimal digits in hexadecimal places.
enum class Kind : uint8_t { kFloat = 2, kSignedFixed = 3, kUnsignedFixed = 4 };

int WidthOf(int64_t data_type) {
  return static_cast<int>((data_type >> 4 & 0xF) * 10 + (data_type & 0xF));
}

struct GridNumbers {
  std::vector<float> scales;
  std::vector<int64_t> offsets;  // real = scale * (code + offset)

  void AddPair(element pair) {
    scales.push_back(static_cast<float>(pair["scale"].get_double().value()));
    offsets.push_back(pair["offset"].get_int64().value());
  }
};

absl::StatusOr<GridNumbers> NumbersOf(element block) {
  GridNumbers numbers;
  if (block["scale"].error() == simdjson::SUCCESS) {
    numbers.AddPair(block);
  } else if (block["scales"].is_array()) {
    for (const element scale : block["scales"].get_array())
      numbers.scales.push_back(static_cast<float>(scale.get_double().value()));
    if (block["offsets"].is_array()) {
      for (const element offset : block["offsets"].get_array())
        numbers.offsets.push_back(offset.get_int64().value());
    }
    if (numbers.offsets.empty()) numbers.offsets.resize(numbers.scales.size());
  } else if (const char* key = block["scale_offsets"].is_array() ? "scale_offsets" : "scale_offset";
             block[key].is_array()) {
    for (const element pair : block[key].get_array()) numbers.AddPair(pair);
  } else {
    return Unsupported("its scales are in a form that qconv does not read");
  }
  return numbers;
}

absl::StatusOr<Encoding> GridOf(element parameters, CodeType type) {
  for (const char* key :
       {"bw_axis_scale_offset", "axis_scale_offset", "bw_scale_offset", "scale_offset"}) {
    element block;
    if (parameters[key].get(block) != simdjson::SUCCESS) continue;
    if (int64_t bits = 0;
        block["bitwidth"].get(bits) == simdjson::SUCCESS && bits > 0 && bits < type.bits) {
      type.bits = static_cast<int>(bits);
    }
    ABSL_ASSIGN_OR_RETURN(GridNumbers numbers, NumbersOf(block));
    for (int64_t& offset : numbers.offsets) {
      offset = -std::max(offset, -std::numeric_limits<int64_t>::max());
      // A signed tensor may state the offset of its unsigned form.
      if (offset == type.max() + 1 && type.is_signed) offset = 0;
    }
    return Encoding::Make(type, Granularity::PerAxis(0), std::move(numbers.scales),
                          std::move(numbers.offsets));
  }
  return Unsupported("its scales are in a form that qconv does not read");
}

absl::StatusOr<std::optional<FileEntry>> EntryOf(std::string name, element tensor) {
  const int64_t data_type = tensor["data_type"].get_int64().value();
  const auto is = [&](Kind kind) { return data_type >> 8 == static_cast<int>(kind); };
  const int bits = WidthOf(data_type);
  if (is(Kind::kFloat)) {
    return FileEntry{.name = std::move(name),
                     .form = KeepFloat{bits == 16 ? DType::kFloat16 : DType::kFloat32}};
  }
  if (!is(Kind::kSignedFixed) && !is(Kind::kUnsignedFixed)) return std::nullopt;
  if (bits < 2 || bits > 32) return BadInput("there is no data type ", data_type);
  ABSL_ASSIGN_OR_RETURN(Encoding grid,
                        GridOf(tensor["quant_params"].value(), {bits, is(Kind::kSignedFixed)}));
  return FileEntry{.name = std::move(name), .form = std::move(grid)};
}

}  // namespace

bool IsNetJson(const std::string& text) {
  const simdjson::padded_string padded(text);
  simdjson::ondemand::parser parser;
  auto document = parser.iterate(padded);
  return document["graph"].error() == simdjson::SUCCESS;
}

absl::StatusOr<std::vector<FileEntry>> ParseNetJson(const std::string& text) {
  std::string place = "graph.tensors";
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::object tensors = parser.parse(text)["graph"]["tensors"].get_object();
    std::vector<FileEntry> entries;
    for (const auto [name, tensor] : tensors) {
      place = absl::StrCat("tensor ", Quoted(name));
      ABSL_ASSIGN_OR_RETURN(std::optional<FileEntry> entry,
                            Within(place, EntryOf(std::string(name), tensor)));
      if (entry) entries.push_back(*std::move(entry));
    }
    return entries;
  } catch (const simdjson::simdjson_error& error) {
    return BadInput("not a whole _net.json at ", place, " (", error.what(),
                    "); copy the file again");
  }
}

}  // namespace qconv
