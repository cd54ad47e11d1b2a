#ifndef QCONV_COMPARE_GRID_DIFF_H_
#define QCONV_COMPARE_GRID_DIFF_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/formats/aimet/encodings_reader.h"
#include "converter/ir/graph.h"

namespace qconv {

// The encodings of one file, whatever its kind.
struct GridTable {
  struct Row {
    std::vector<std::string> names;  // its own first
    QuantState state;
    std::optional<int64_t> axis;  // of several scales, if the file says
    bool is_implied = false;      // it is float because nothing quantizes it
  };

  std::vector<Row> rows;

  // `floats_are_implied` is for a file that lists every tensor.
  static GridTable OfEntries(const std::vector<FileEntry>& entries, bool floats_are_implied);
  static GridTable OfQdqModel(const Graph& source, const Graph& lifted);
};

enum class Change : uint8_t { kAppeared, kVanished, kChanged };

std::string_view NameOf(Change change);

struct GridChange {
  Change change;
  std::string tensor;
  std::string other_name;  // in the second file, if it differs
  std::string before;
  std::string after;
  std::string detail;  // what differs
};

struct GridDiff {
  std::vector<GridChange> changes;
  int64_t equal = 0;
  std::vector<std::pair<std::string, std::string>> renamed;  // names that were taken for one tensor
};

// The signed and unsigned forms of a grid are equal.
GridDiff DiffGrids(const GridTable& before, const GridTable& after);

}  // namespace qconv

#endif  // QCONV_COMPARE_GRID_DIFF_H_
