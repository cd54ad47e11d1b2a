#ifndef QCONV_TARGET_CATALOG_H_
#define QCONV_TARGET_CATALOG_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/base/status.h"
#include "converter/target/judge.h"
#include "converter/target/profile.h"

namespace qconv {

inline constexpr std::string_view kDefaultTarget = "htp-v73";

// What the flags say of the target. Each may be empty.
struct TargetChoice {
  std::string name;  // of a profile in the catalog, or a .yaml file
  std::string soc;
  std::string frontend;
};

// The targets that have a name: the built-in ones, and then those of plugins.
class Catalog {
 public:
  Catalog();

  // Every profile that is loaded is judged by these.
  void SetConstraints(std::vector<Constraint> constraints) {
    constraints_ = std::make_shared<const std::vector<Constraint>>(std::move(constraints));
  }

  // Returns the profile's name. It is read in full only when it is loaded, as it may extend one
  // that is added later.
  absl::StatusOr<std::string> Add(std::string text, const std::string& file);

  absl::StatusOr<Profile> Load(const TargetChoice& choice) const;
  // Without the layers of their front ends.
  absl::StatusOr<std::vector<Profile>> All() const;

 private:
  struct Source {
    std::string name;
    std::string file;
    std::string text;
    bool is_builtin = false;
  };

  // `heirs` are the profiles that wait for this one.
  absl::StatusOr<Profile> Parse(const Source& source, std::vector<std::string> heirs) const;
  absl::StatusOr<Profile> Named(const std::string& name, std::vector<std::string> heirs = {}) const;
  absl::StatusOr<Profile> NamedOrFile(const std::string& name) const;
  absl::StatusOr<Profile> OfChip(const TargetChoice& choice) const;

  std::vector<Source> sources_;
  std::shared_ptr<const std::vector<Constraint>> constraints_ =
      std::make_shared<const std::vector<Constraint>>();
};

}  // namespace qconv

#endif  // QCONV_TARGET_CATALOG_H_
