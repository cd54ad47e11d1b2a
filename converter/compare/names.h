#ifndef QCONV_COMPARE_NAMES_H_
#define QCONV_COMPARE_NAMES_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "converter/ir/graph.h"

namespace qconv {

// Other tools change a tensor's name. Qualcomm's converter turns every other character than a
// letter or a digit into an underscore, and it and the writers of Q/DQ nodes add suffixes.

// How far a name had to be bent to match.
enum class Likeness : uint8_t { kSame, kMangled, kStem };

class NameIndex {
 public:
  struct Match {
    size_t item;
    Likeness likeness;
    std::string name;  // as it was added
  };

  // An item may have several names.
  void Add(const std::string& name, size_t item);

  // Nothing if no item fits, or if two fit equally well.
  std::optional<Match> Find(const std::string& foreign) const;

 private:
  struct Slot {
    Match match;
    bool ambiguous = false;
  };

  std::array<absl::flat_hash_map<std::string, Slot>, 3> slots_;  // by likeness
};

// Where a name stands around a Q/DQ pair. The earlier, the more it says of what readers get.
enum class Side : uint8_t { kDequantized, kCodes, kUnknown, kReordered };

// As far as its suffix tells.
Side SideOfName(const std::string& name);

// The names that lifting merged into a value: those of the codes and numbers around its Q/DQ nodes,
// and its own.
std::map<std::string, Side> NamesAroundQdq(const Graph& source, const Graph& lifted, ValueId id);

// The quantized value that an integer input or output holds the codes of; otherwise kNone.
ValueId RealsOfPort(const Graph& lifted, ValueId id);

}  // namespace qconv

#endif  // QCONV_COMPARE_NAMES_H_
