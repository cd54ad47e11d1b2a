#ifndef QCONV_PRECISION_CONFIG_H_
#define QCONV_PRECISION_CONFIG_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "converter/quant/interval.h"
#include "converter/target/tuning.h"

namespace qconv {

// A user's changes to the encodings. docs/precision.md describes the file.

struct PrecisionRule {
  // A tensor is chosen if it passes each of these that is given.
  std::vector<std::string> names;
  std::string pattern;           // RE2, for the whole name
  std::vector<std::string> ops;  // that compute it, or whose weight it is

  std::optional<int> bits;
  std::optional<int> weight_bits;
  std::optional<Interval> range;
  bool float16 = false;

  std::string place;  // file and line, for errors
};

struct Config {
  struct Rename {
    std::string from;
    std::string to;
    std::string place;
  };

  // What a proof chose, and for what.
  struct Proof {
    std::string chip;
    std::string model;  // a checksum of its ops, shapes and grids
    Tuning tuning;
  };

  std::vector<Rename> renames;
  std::vector<PrecisionRule> rules;  // applied in order
  std::optional<Proof> proof;
};

absl::StatusOr<Config> ParseConfig(std::string_view text, const std::string& file);
absl::StatusOr<Config> ReadConfig(const std::string& path);

// Text that ParseConfig reads back as the same config.
std::string ToYaml(const Config& config);

}  // namespace qconv

#endif  // QCONV_PRECISION_CONFIG_H_
