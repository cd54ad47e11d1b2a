#include "converter/verify/lockstep.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/cases/workbench.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

constexpr int kLayers = 50;

// Each layer adds the input, so the nth gives n + 1 times that.
std::string Chain() {
  std::string text = absl::StrCat("g (float t0) => (float t", kLayers, ") {");
  for (int i = 1; i <= kLayers; ++i) absl::StrAppend(&text, " t", i, " = Add(t", i - 1, ", t0)");
  return text + " }";
}

TEST(Lockstep, HoldsALayerAndItsOperandsAndNoMore) {
  const auto bench = Workbench::Load(Chain(), "{}").value();
  ThreadPool pool;
  const Trial trial{bench->graph(), bench->ops, pool, Ties::kToEven, {Tensor::FloatScalar(1)}};
  Lockstep runs(trial);
  LazyRun* leader = runs.Add(trial.final, Mode::kFloat).value();
  const auto feed = [&](const Value& value, const Tensor& /*own*/) {
    return Tensor::FloatScalar(-leader->Find(value.name).value().ToDoubles()[0]);
  };
  LazyRun* follower = runs.Add(trial.final, Mode::kFloat, {.observe = feed}).value();
  int layer = 0;
  runs.Walk([&](ValueId id) {
    const std::string& name = trial.final.value(id).name;
    ++layer;
    EXPECT_EQ(leader->Find(name), Tensor::FloatScalar(layer + 1));
    EXPECT_EQ(follower->Find(name), Tensor::FloatScalar(-layer - 1));
    EXPECT_LE(leader->outcome().trace.size(), 3);
    EXPECT_LE(follower->outcome().trace.size(), 3);
  });
  EXPECT_EQ(layer, kLayers);
}

}  // namespace
}  // namespace qconv
