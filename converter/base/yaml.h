#ifndef QCONV_BASE_YAML_H_
#define QCONV_BASE_YAML_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

// A YAML tree for our own formats. Nothing is skipped, and every error gives a file and a line.
class Yaml {
 public:
  // Lines may be indented with tabs.
  static absl::StatusOr<Yaml> Parse(std::string_view text, const std::string& file);

  bool is_scalar() const { return kind_ == Kind::kScalar; }
  bool is_list() const { return kind_ == Kind::kList; }
  bool is_map() const { return kind_ == Kind::kMap; }
  const std::string& text() const { return text_; }

  // The items of a list, or the members of a map in the order written.
  const std::vector<Yaml>& children() const { return children_; }
  const std::string& key() const { return key_; }
  const std::string& place() const { return place_; }  // "file:line"

  // Fails unless this is a map with no other keys than these.
  absl::Status ExpectKeys(const std::vector<std::string_view>& keys) const;
  // Fails unless `version` is a format version from 1 to `newest`.
  absl::Status ExpectVersion(int newest) const;

  const Yaml* Find(std::string_view key) const;
  absl::StatusOr<const Yaml*> Get(std::string_view key) const;
  absl::StatusOr<std::string> Text(std::string_view key) const;
  absl::StatusOr<double> Number(std::string_view key) const;
  // The position of the member's text among `choices`.
  absl::StatusOr<int> Choice(std::string_view key,
                             std::initializer_list<std::string_view> choices) const;
  // These two are empty if the key is absent.
  absl::StatusOr<std::span<const Yaml>> List(std::string_view key) const;
  absl::StatusOr<std::vector<std::string>> Texts(std::string_view key) const;

  absl::Status Error(std::string_view message) const;

 private:
  enum class Kind : uint8_t { kScalar, kList, kMap };
  friend class YamlBuilder;

  Kind kind_ = Kind::kScalar;
  std::string place_;
  std::string key_;
  std::string text_;
  std::vector<Yaml> children_;
};

}  // namespace qconv

#endif  // QCONV_BASE_YAML_H_
