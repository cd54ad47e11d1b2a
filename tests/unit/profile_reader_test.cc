#include "converter/target/profile_reader.h"

#include <string>

#include "tests/support/matchers.h"

namespace qconv {
namespace {

using testing::ElementsAre;

absl::StatusOr<Profile> Parse(const std::string& text) {
  return ParseProfile(text, "p.yaml", [](const std::string& /*name*/) {
    return Parse("{version: 1, target: parent, commands: {tool: [old], other: [kept]}}");
  });
}

TEST(Profiles, MistakesAreRefusedWithTheirLine) {
  const std::string start = "version: 1\ntarget: t\nfacts:\n  - id: a\n    says: b\n";
  const std::string evidence = "    evidence: {level: assumed, source: c}\n";
  EXPECT_THAT(Parse(start + evidence + "    integer: True"), IsOk());
  EXPECT_THAT(Parse(start), FailsWith("p.yaml:4: the key 'evidence' is missing"));
  EXPECT_THAT(Parse(start + evidence + "    same_gird: true"),
              FailsWith("p.yaml:7: unknown key 'same_gird'"));
  EXPECT_THAT(Parse(start + evidence + "    says: again"), FailsWith("given twice"));
  EXPECT_THAT(Parse(start + evidence + "    activation_types: [u8]"),
              FailsWith("'u8' is not a type"));
  EXPECT_THAT(Parse("a: &a [*a]"), FailsWith("inside its own anchor"));
}

TEST(Profiles, AChildReplacesItsParentsCommandsByToolchain) {
  const Profile child =
      Parse("{version: 1, target: t, extends: parent, commands: {tool: [new]}}").value();
  ASSERT_EQ(child.toolchains.size(), 2);
  EXPECT_THAT(child.toolchains[0].commands, ElementsAre("kept"));
  EXPECT_THAT(child.toolchains[1].commands, ElementsAre("new"));
}

}  // namespace

}  // namespace qconv
