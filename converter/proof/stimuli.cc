#include "converter/proof/stimuli.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace qconv {

const Tensor* Stimuli::Sample::Find(const Value& value) const {
  const auto found = tensors.find(value.name);
  if (found == tensors.end()) return nullptr;
  const Tensor& tensor = found->second;
  return value.type.CompatibleWith({tensor.dtype(), tensor.shape()}) ? &tensor : nullptr;
}

bool Stimuli::Sample::Feeds(const Graph& part) const {
  return std::ranges::all_of(part.inputs(),
                             [&](ValueId id) { return Find(part.value(id)) != nullptr; });
}

Stimuli::Stimuli(const Graph& whole, std::vector<Stimulus> samples, const OpRegistry& ops,
                 ThreadPool& pool, Ties ties)
    : ops_(ops), pool_(pool), ties_(ties) {
  for (Stimulus& given : samples) {
    Sample& sample = samples_.emplace_back(Trace(), given.is_loud);
    for (size_t i = 0; i < given.inputs.size(); ++i) {
      if (given.inputs[i].has_value())
        sample.tensors[whole.value(whole.inputs()[i]).name] = std::move(given.inputs[i]);
    }
  }
}

absl::Status Stimuli::Prepare(const Graph& whole, std::span<const Graph> parts) {
  // The inner tensors too, since a part that fails is cut further.
  std::set<std::string_view> wanted;
  for (const Graph& part : parts)
    std::ranges::copy(part.Names(), std::inserter(wanted, wanted.end()));
  for (Sample& sample : samples_) {
    const auto is_fed = [&](const Graph& part) { return sample.Feeds(part); };
    if (!is_fed(whole) || std::ranges::all_of(parts, is_fed)) continue;
    Trial trial{whole, ops_, pool_, ties_};
    for (const ValueId id : whole.inputs()) trial.inputs.push_back(*sample.Find(whole.value(id)));
    const auto is_wanted = [&](const Value& value) {
      return !value.is_input && wanted.contains(value.name);
    };
    ABSL_ASSIGN_OR_RETURN(const auto run,
                          LazyRun::Start(trial, whole, Mode::kInteger, {}, is_wanted));
    for (const Graph& part : parts) {
      for (const std::string& name : part.NamesOf(part.inputs())) run->Find(name);
    }
    for (const auto& [name, tensor] : run->outcome().trace) sample.tensors[name] = tensor;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Stimulus>> Stimuli::Feed(const Graph& whole, const Graph& part) {
  ABSL_RETURN_IF_ERROR(Prepare(whole, {&part, 1}));
  std::vector<Stimulus> fed;
  for (const Sample& sample : samples_) {
    if (!sample.Feeds(part)) continue;
    Stimulus& stimulus = fed.emplace_back(Tensors(), sample.is_loud);
    for (const ValueId id : part.inputs()) stimulus.inputs.push_back(*sample.Find(part.value(id)));
  }
  return fed;
}

}  // namespace qconv
