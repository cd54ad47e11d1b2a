#include "converter/compare/names.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "converter/base/status.h"
#include "converter/ops/qdq.h"

namespace qconv {
namespace {

constexpr auto kSuffixes = std::to_array<std::pair<std::string_view, Side>>({
    {"_DequantizeLinear_Output", Side::kDequantized},
    {"_QuantizeLinear_Output", Side::kCodes},
    {"_qdq", Side::kDequantized},
    {"_dq", Side::kDequantized},
    {"_updated", Side::kDequantized},
    {"_quantized", Side::kCodes},
    {"_q", Side::kCodes},
    {"_nhwc", Side::kReordered},
    {"_nchw", Side::kReordered},
    {"_ndhwc", Side::kReordered},
    {"_ncdhw", Side::kReordered},
    {"_nfc", Side::kReordered},
    {"_ncf", Side::kReordered},
    {"_fc", Side::kReordered},
});

// qnn-net-run adds _native to the name of a file of codes.
std::string Mangled(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  name.erase(0, name.find_first_not_of('_'));
  return std::string(absl::StripSuffix(name, "_native"));
}

std::string Stem(const std::string& name) {
  const std::string mangled = Mangled(name);
  std::string_view stem = mangled;
  const auto consume = [&](const auto& suffix) { return absl::ConsumeSuffix(&stem, suffix.first); };
  while (std::ranges::any_of(kSuffixes, consume)) {
  }
  return std::string(stem);
}

std::array<std::string, 3> KeysOf(const std::string& name) {
  return {name, Mangled(name), Stem(name)};
}

}  // namespace

void NameIndex::Add(const std::string& name, size_t item) {
  const std::array keys = KeysOf(name);
  for (size_t i = 0; i < keys.size(); ++i) {
    const Slot fresh{{item, static_cast<Likeness>(i), name}};
    Slot& slot = slots_[i].emplace(keys[i], fresh).first->second;
    // The name with the fewest suffixes has the best claim to a stem.
    const auto order = keys[1].size() <=> Mangled(slot.match.name).size();
    if (order < 0) slot = fresh;
    if (order == 0 && slot.match.item != item) slot.ambiguous = true;
  }
}

std::optional<NameIndex::Match> NameIndex::Find(const std::string& foreign) const {
  const std::array keys = KeysOf(foreign);
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto found = slots_[i].find(keys[i]);
    if (found == slots_[i].end()) continue;
    return found->second.ambiguous ? std::nullopt : std::optional(found->second.match);
  }
  return std::nullopt;
}

Side SideOfName(const std::string& name) {
  const std::string mangled = Mangled(name);
  const auto* found = std::ranges::find_if(
      kSuffixes, [&](const auto& suffix) { return mangled.ends_with(suffix.first); });
  return found == kSuffixes.end() ? Side::kUnknown : found->second;
}

ValueId RealsOfPort(const Graph& lifted, ValueId id) {
  const Value& port = lifted.value(id);
  ValueId reals = ValueId::kNone;
  if (const Node* producer = lifted.ProducerOf(id);
      port.is_output && producer != nullptr && producer->Is(kQuantize))
    reals = producer->input(0);
  for (const Use use : port.uses) {
    if (port.is_input && lifted.node(use.node).Is(kDequantize))
      reals = lifted.node(use.node).output();
  }
  return reals != ValueId::kNone && lifted.value(reals).encoding() != nullptr ? reals
                                                                              : ValueId::kNone;
}

std::map<std::string, Side> NamesAroundQdq(const Graph& source, const Graph& lifted, ValueId id) {
  const Value& value = lifted.value(id);
  std::map<std::string, Side> names = {{value.name, Side::kUnknown}};
  std::vector<ValueId> pending = {source.Find(value.name)};
  std::erase(pending, ValueId::kNone);
  const auto visit = [&](ValueId other) {
    const std::string& name = source.value(other).name;
    if (lifted.Find(name) == ValueId::kNone && names.emplace(name, Side::kUnknown).second)
      pending.push_back(other);
  };
  while (!pending.empty()) {
    const ValueId next = pending.back();
    pending.pop_back();
    const Value& twin = source.value(next);
    const Node* producer = source.ProducerOf(next);
    if (producer != nullptr && IsQdq(*producer)) {
      names[twin.name] = producer->Is(kDequantize) ? Side::kDequantized : Side::kCodes;
      visit(producer->input(0));
    }
    for (const Use use : twin.uses) {
      const Node& reader = source.node(use.node);
      // A second Q leads to another grid, and so to another tensor.
      const absl::StatusOr<Encoding> grid =
          IsQdq(reader) && use.operand == 0 ? GridOfQdq(source, reader) : Unsupported();
      if (grid.ok() && value.encoding() != nullptr && grid->SameGrid(*value.encoding()))
        visit(reader.output());
    }
  }
  return names;
}

}  // namespace qconv
