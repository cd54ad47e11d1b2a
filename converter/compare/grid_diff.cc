#include "converter/compare/grid_diff.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converter/base/text.h"
#include "converter/compare/names.h"

namespace qconv {
namespace {

using Row = GridTable::Row;

// Tools work a scale out again from a minimum and a maximum, in float32.
constexpr double kScaleTolerance = 4 * kScaleRounding;

// Empty if they are equal.
std::string GridDifference(const Encoding& a, const Encoding& b) {
  if (a.type().bits != b.type().bits)
    return absl::StrCat(a.type().bits, " bits became ", b.type().bits);
  if (a.scales().size() != b.scales().size())
    return absl::StrCat(Counted(std::ssize(a.scales()), "scale"), " became ", b.scales().size());
  const Encoding other = b.WithSign(a.type().is_signed);
  for (size_t i = 0; i < a.scales().size(); ++i) {
    const std::string where = a.per_tensor() ? "" : absl::StrCat(" of channel ", i);
    if (std::abs(a.scale(i) - b.scale(i)) > kScaleTolerance * a.scale(i)) {
      return absl::StrFormat("the scale%s is %.7g times what it was", where,
                             b.scale(i) / a.scale(i));
    }
    if (const int64_t shift = other.zero_point(i) - a.zero_point(i); shift != 0)
      return absl::StrFormat("the zero point%s moved by %+d", where, shift);
  }
  return "";
}

std::string Difference(const Row& a, const Row& b) {
  if (a.state.encoding() == nullptr || b.state.encoding() == nullptr) {
    return a.state.ToString() == b.state.ToString() ? "" : "it is another kind of number";
  }
  // A negative axis cannot be placed without the tensor's rank.
  if (a.axis && b.axis && (*a.axis < 0) == (*b.axis < 0) && *a.axis != *b.axis)
    return absl::StrCat("axis ", *a.axis, " became ", *b.axis);
  return GridDifference(*a.state.encoding(), *b.state.encoding());
}

std::string TextOf(const Row& row) {
  std::string text = row.state.ToString();
  const Encoding* grid = row.state.encoding();
  if (grid == nullptr || !grid->per_axis()) return text;
  return absl::StrCat(text.substr(0, text.rfind(" along")),
                      row.axis ? absl::StrCat(" along axis ", *row.axis) : "");
}

// For each row of `before`, its row in `after`. Better matches claim theirs first.
std::map<size_t, size_t> Pair(const GridTable& before, const GridTable& after) {
  NameIndex index;
  for (size_t i = 0; i < after.rows.size(); ++i) {
    for (const std::string& name : after.rows[i].names) index.Add(name, i);
  }
  std::vector<std::tuple<Likeness, bool, size_t, size_t, size_t>> claims;
  for (size_t i = 0; i < before.rows.size(); ++i) {
    for (const std::string& name : before.rows[i].names) {
      if (const auto match = index.Find(name)) {
        claims.emplace_back(match->likeness, before.rows[i].is_implied, name.size(), i,
                            match->item);
      }
    }
  }
  std::ranges::sort(claims);
  std::map<size_t, size_t> pairs;
  std::set<size_t> taken;
  for (const auto& [likeness, is_implied, length, from, to] : claims) {
    if (!pairs.contains(from) && taken.insert(to).second) pairs[from] = to;
  }
  return pairs;
}

}  // namespace

GridTable GridTable::OfEntries(const std::vector<FileEntry>& entries, bool floats_are_implied) {
  GridTable table;
  for (const FileEntry& entry : entries) {
    Row& row = table.rows.emplace_back(Row{{entry.name}});
    if (const auto* grid = std::get_if<Encoding>(&entry.form)) {
      row.state = QuantState::On(*grid, Origin::kFile, "");
      if (!grid->per_tensor()) row.axis = entry.stated_axis;
    } else if (const auto* kept = std::get_if<KeepFloat>(&entry.form)) {
      row.state.form = *kept;
      row.is_implied = floats_are_implied;
    } else {
      row.state.form = std::get<Unspecified>(entry.form);
    }
  }
  return table;
}

GridTable GridTable::OfQdqModel(const Graph& source, const Graph& lifted) {
  std::map<ValueId, std::string> port_names;
  for (const ValueId id : lifted.Values())
    port_names[RealsOfPort(lifted, id)] = lifted.value(id).name;
  GridTable table;
  for (const ValueId id : lifted.Values()) {
    const Value& value = lifted.value(id);
    if (!value.is_float()) continue;
    const Encoding* grid = value.encoding();
    Row& row =
        table.rows.emplace_back(Row{{value.name}, value.quant, std::nullopt, grid == nullptr});
    if (grid == nullptr) row.state.form = KeepFloat{value.type.dtype};
    if (grid != nullptr && !grid->per_tensor()) row.axis = grid->granularity().axis;
    for (const auto& [name, side] : NamesAroundQdq(source, lifted, id)) {
      if (name != value.name) row.names.push_back(name);
    }
    if (port_names.contains(id)) row.names.insert(row.names.begin(), port_names[id]);
  }
  return table;
}

std::string_view NameOf(Change change) {
  constexpr std::array kNames = {"appeared", "vanished", "changed"};
  return kNames.at(static_cast<size_t>(change));
}

GridDiff DiffGrids(const GridTable& before, const GridTable& after) {
  const std::map<size_t, size_t> pairs = Pair(before, after);
  GridDiff diff;
  std::vector<bool> paired(after.rows.size());
  for (size_t i = 0; i < before.rows.size(); ++i) {
    const Row& old = before.rows[i];
    if (!pairs.contains(i)) {
      if (!old.is_implied)
        diff.changes.push_back({Change::kVanished, old.names[0], "", TextOf(old)});
      continue;
    }
    const Row& now = after.rows[pairs.at(i)];
    paired[pairs.at(i)] = true;
    if (old.is_implied && now.is_implied) continue;
    const std::string other_name = old.names[0] == now.names[0] ? "" : now.names[0];
    if (!other_name.empty()) diff.renamed.emplace_back(old.names[0], other_name);
    if (const std::string detail = Difference(old, now); detail.empty()) {
      ++diff.equal;
    } else if (old.is_implied || now.is_implied) {
      diff.changes.push_back({old.is_implied ? Change::kAppeared : Change::kVanished, old.names[0],
                              other_name, TextOf(old), TextOf(now)});
    } else {
      diff.changes.push_back(
          {Change::kChanged, old.names[0], other_name, TextOf(old), TextOf(now), detail});
    }
  }
  for (size_t i = 0; i < after.rows.size(); ++i) {
    const Row& now = after.rows[i];
    if (!paired[i] && !now.is_implied)
      diff.changes.push_back({Change::kAppeared, now.names[0], "", "", TextOf(now)});
  }
  return diff;
}

}  // namespace qconv
