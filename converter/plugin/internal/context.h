#ifndef QCONV_PLUGIN_INTERNAL_CONTEXT_H_
#define QCONV_PLUGIN_INTERNAL_CONTEXT_H_

#include <deque>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "converter/base/status.h"
#include "converter/rewrite/rewriter.h"
#include "converter/target/judge.h"
#include "qconv/plugin.h"

// One run of a plugin's pass.
struct QconvContext {
  // What descriptions point into, beside the graph itself.
  struct Loans {
    std::map<qconv::NodeId, std::vector<QconvAttribute>> attributes;
    std::map<qconv::ValueId, std::vector<QconvUse>> uses;
    std::deque<std::vector<QconvText>> texts;
    std::set<const qconv::Attribute*> other_attributes;
  };

  qconv::Rewriter& rewriter;
  absl::Status status;  // of the first call that failed
  std::optional<qconv::Edit> edit;
  std::deque<std::vector<QconvId>> lists;
  Loans loans;
  std::optional<qconv::Judge> judge;

  absl::StatusOr<const qconv::Node*> FindNode(QconvId id) const {
    const qconv::NodeId node{id};
    if (rewriter.graph().contains(node)) return &rewriter.graph().node(node);
    return qconv::BadInput("it names the node ", id, ", which does not exist, or no longer does");
  }

  // Also one that the open edit adds.
  absl::StatusOr<const qconv::Value*> FindValue(QconvId id) const {
    const qconv::ValueId value{id};
    if (rewriter.graph().contains(value)) return &rewriter.graph().value(value);
    if (edit && edit->Knows(value)) return &edit->value(value);
    return qconv::BadInput("it names the value ", id, ", which does not exist, or no longer does");
  }
};

namespace qconv {

// Each sets its part of the table.
void OfferQueries(QconvHost& host);
void OfferEdits(QconvHost& host);

// An exception must not cross between qconv and a plugin, in either direction.
template <typename Body>
absl::Status WithoutExceptions(const Body& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    return BadInput("an exception was thrown: ", error.what());
  } catch (...) {
    return BadInput("an exception was thrown");
  }
}

// Raw numbers may be null if there are none.
template <typename Argument>
bool IsMissing([[maybe_unused]] Argument argument) {
  if constexpr (std::is_same_v<Argument, QconvText>) {
    return argument.data == nullptr && argument.size > 0;
  } else if constexpr (std::is_pointer_v<Argument> &&
                       !std::is_void_v<std::remove_pointer_t<Argument>>) {
    return argument == nullptr;
  } else {
    return false;
  }
}

// Makes an entry of the table out of a function that returns a status. `State` keeps the first
// failure, and no call has an effect after it.
template <auto kFunction, typename State, typename... Arguments>
QconvStatus Entry(State* state, Arguments... arguments) {
  if (state == nullptr || !state->status.ok()) return QCONV_FAILED;
  state->status = (IsMissing(arguments) || ...)
                      ? BadInput("it passes a null pointer")
                      : WithoutExceptions([&] { return kFunction(*state, arguments...); });
  return state->status.ok() ? QCONV_OK : QCONV_FAILED;
}

inline std::string Owned(QconvText text) {
  return text.size == 0 ? std::string() : std::string(text.data, text.size);
}

}  // namespace qconv

#endif  // QCONV_PLUGIN_INTERNAL_CONTEXT_H_
