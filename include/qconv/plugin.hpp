// plugin.h for C++17: values that own their memory, and exceptions in place of statuses. None of
// it crosses to qconv, so any compiler and standard library will do. plugin.h says what each call
// means.
#ifndef QCONV_INCLUDE_QCONV_PLUGIN_HPP_
#define QCONV_INCLUDE_QCONV_PLUGIN_HPP_

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "qconv/plugin.h"

// This is C++17, and an empty initializer keeps -Wextra quiet where a caller leaves a member out.
// NOLINTBEGIN(modernize-use-ranges, modernize-use-constraints, *-enum-size, *-member-init)
namespace qconv::plugin {

enum class NodeId : QconvId { kNone = QCONV_NONE };
enum class ValueId : QconvId { kNone = QCONV_NONE };

enum class Promise : int32_t {
  kExact = QCONV_EDIT_EXACT,
  kUnround = QCONV_EDIT_UNROUND,
  kRegrid = QCONV_EDIT_REGRID,
};

// It can be handed back until the next commit or cancel.
struct OtherAttribute {
  const void* handle;
};

using Attribute = std::variant<OtherAttribute, int64_t, float, std::string, std::vector<int64_t>,
                               std::vector<float>, std::vector<std::string>>;

struct Node {
  std::string op;
  std::vector<ValueId> inputs{};
  std::vector<ValueId> outputs{};
  std::map<std::string, Attribute> attributes{};
  std::string name{};
  std::string domain{};

  bool Is(std::string_view standard_op) const { return domain.empty() && op == standard_op; }
  ValueId input(size_t index) const {
    return index < inputs.size() ? inputs[index] : ValueId::kNone;
  }
  template <typename T>
  const T& Get(const std::string& attribute) const {
    const auto found = attributes.find(attribute);
    if (found != attributes.end() && std::holds_alternative<T>(found->second))
      return std::get<T>(found->second);
    throw std::out_of_range(op + " has no attribute '" + attribute + "' of that type");
  }
};

struct Type {
  int32_t element = QCONV_FLOAT32;
  std::optional<std::vector<int64_t>> shape{};
};

struct Use {
  NodeId node;
  int32_t operand;
};

struct Value {
  std::string name;
  Type type;
  NodeId producer = NodeId::kNone;
  std::vector<Use> uses;
  bool is_input = false;
  bool is_output = false;
  bool is_constant = false;
  bool stays_float = false;  // on purpose: it cannot be given a grid
};

struct Grid {
  int32_t bits = 8;
  bool is_signed = false;
  std::vector<float> scales{};
  std::vector<int64_t> zero_points{};
  int32_t axis = -1;
  int64_t block_size = 0;
};

// A call to qconv failed. qconv knows why, and says so when the pass has ended.
struct HostError : std::exception {
  const char* what() const noexcept override { return "a call to qconv failed"; }
};

namespace detail {

inline QconvText Lent(std::string_view text) { return {text.data(), text.size()}; }
inline std::string Owned(QconvText text) { return {text.data, text.size}; }

template <typename Id>
QconvId Raw(Id id) {
  return static_cast<QconvId>(id);
}

template <typename To, typename From>
std::vector<To> Copied(const From* items, uint64_t count) {
  std::vector<To> copy(count);
  for (uint64_t i = 0; i < count; ++i) copy[i] = static_cast<To>(items[i]);
  return copy;
}

template <typename T>
constexpr int32_t ElementOf() {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, int64_t>, "use float or int64_t");
  return std::is_same_v<T, float> ? QCONV_FLOAT32 : QCONV_INT64;
}

inline Attribute Owned(const QconvAttribute& lent) {
  const auto* ints = static_cast<const int64_t*>(lent.data);
  const auto* floats = static_cast<const float*>(lent.data);
  const auto* texts = static_cast<const QconvText*>(lent.data);
  switch (lent.kind) {
    case QCONV_ATTRIBUTE_INT:
      return *ints;
    case QCONV_ATTRIBUTE_FLOAT:
      return *floats;
    case QCONV_ATTRIBUTE_TEXT:
      return Owned(*texts);
    case QCONV_ATTRIBUTE_INTS:
      return Copied<int64_t>(ints, lent.count);
    case QCONV_ATTRIBUTE_FLOATS:
      return Copied<float>(floats, lent.count);
    case QCONV_ATTRIBUTE_TEXTS: {
      std::vector<std::string> list(lent.count);
      for (uint64_t i = 0; i < lent.count; ++i) list[i] = Owned(texts[i]);
      return list;
    }
    default:
      return OtherAttribute{lent.data};
  }
}

inline QconvType Lent(const Type& type) {
  if (!type.shape) return {type.element, -1, nullptr};
  return {type.element, static_cast<int32_t>(type.shape->size()), type.shape->data()};
}

inline QconvGrid Lent(const Grid& grid) {
  if (grid.scales.size() != grid.zero_points.size())
    throw std::invalid_argument("a grid needs one zero point for each scale");
  return {grid.bits,          grid.is_signed ? 1 : 0,  grid.axis,         grid.block_size,
          grid.scales.data(), grid.zero_points.data(), grid.scales.size()};
}

// A node as C sees it, for as long as this and the node live.
class LentNode {
 public:
  explicit LentNode(const Node& node)
      : inputs_(Copied<QconvId>(node.inputs.data(), node.inputs.size())),
        outputs_(Copied<QconvId>(node.outputs.data(), node.outputs.size())) {
    for (const auto& [name, attribute] : node.attributes) {
      // The alternatives of Attribute are in the order of the kinds.
      attributes_.push_back({Lent(name), static_cast<int32_t>(attribute.index()), 1, nullptr});
      std::visit([this](const auto& held) { Point(attributes_.back(), held); }, attribute);
    }
    node_ = {Lent(node.op),
             Lent(node.domain),
             Lent(node.name),
             {inputs_.data(), inputs_.size()},
             {outputs_.data(), outputs_.size()},
             attributes_.data(),
             attributes_.size()};
  }
  const QconvNode* get() const { return &node_; }

 private:
  static void Point(QconvAttribute& lent, const OtherAttribute& other) { lent.data = other.handle; }
  static void Point(QconvAttribute& lent, const int64_t& number) { lent.data = &number; }
  static void Point(QconvAttribute& lent, const float& number) { lent.data = &number; }
  template <typename T>
  static void Point(QconvAttribute& lent, const std::vector<T>& items) {
    lent.data = items.data();
    lent.count = items.size();
  }
  void Point(QconvAttribute& lent, const std::string& text) {
    Point(lent, texts_.emplace_back(1, Lent(text)));
  }
  void Point(QconvAttribute& lent, const std::vector<std::string>& list) {
    std::vector<QconvText>& texts = texts_.emplace_back();
    for (const std::string& text : list) texts.push_back(Lent(text));
    Point(lent, texts);
  }

  std::vector<QconvId> inputs_;
  std::vector<QconvId> outputs_;
  std::vector<QconvAttribute> attributes_;
  std::deque<std::vector<QconvText>> texts_;
  QconvNode node_{};
};

struct Link {
  const QconvHost* host;
  QconvContext* context;

  template <typename Entry, typename... Arguments>
  void Call(Entry QconvHost::* entry, Arguments... arguments) const {
    if ((host->*entry)(context, arguments...) != QCONV_OK) throw HostError();
  }
  // For an entry whose last argument is its result.
  template <typename Result, typename Entry, typename... Arguments>
  Result Ask(Entry QconvHost::* entry, Arguments... arguments) const {
    Result result{};
    Call(entry, arguments..., &result);
    return result;
  }
};

// No exception may leave a plugin.
template <typename Body, typename Complain>
QconvStatus Caught(const Body& body, const Complain& complain) noexcept {
  try {
    body();
    return QCONV_OK;
  } catch (const std::exception& error) {
    return complain(qconv_text(error.what()));
  } catch (...) {
    return complain(qconv_text("it threw an exception"));
  }
}

}  // namespace detail

// Staged changes. Without Commit, they are cancelled.
class Edit {
 public:
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit() {
    if (open_) link_.host->cancel(link_.context);
  }

  void Remove(NodeId node) { link_.Call(&QconvHost::remove_node, detail::Raw(node)); }
  ValueId Add(const Node& node, std::string_view output_name) {
    return Make(&QconvHost::add_node, detail::LentNode(node).get(), detail::Lent(output_name));
  }
  void Define(const Node& node) {
    link_.Call(&QconvHost::define_node, detail::LentNode(node).get());
  }
  ValueId Declare(std::string_view name, const Type& type) {
    const QconvType lent = detail::Lent(type);
    return Make(&QconvHost::declare_value, detail::Lent(name), &lent);
  }
  // T is float or int64_t.
  template <typename T>
  ValueId AddConstant(std::string_view name, const std::vector<int64_t>& shape,
                      const std::vector<T>& numbers, const std::optional<Grid>& grid = {},
                      ValueId replaces = ValueId::kNone) {
    const QconvType type{detail::ElementOf<T>(), static_cast<int32_t>(shape.size()), shape.data()};
    const QconvGrid lent = grid ? detail::Lent(*grid) : QconvGrid{};
    return Make(&QconvHost::add_constant, detail::Lent(name), &type, numbers.data(),
                numbers.size() * sizeof(T), &lent, detail::Raw(replaces));
  }
  ValueId Clone(ValueId constant) {
    return Make(&QconvHost::clone_constant, detail::Raw(constant));
  }
  void SetGrid(ValueId value, const Grid& grid) {
    const QconvGrid lent = detail::Lent(grid);
    link_.Call(&QconvHost::set_grid, detail::Raw(value), &lent);
  }
  void Rewire(Use use, ValueId to) {
    link_.Call(&QconvHost::rewire, QconvUse{detail::Raw(use.node), use.operand}, detail::Raw(to));
  }
  void DropEncodings(std::string_view reason) {
    link_.Call(&QconvHost::drop_encodings, detail::Lent(reason));
  }
  void Commit() {
    open_ = false;
    link_.Call(&QconvHost::commit);
  }

 private:
  friend class Graph;
  explicit Edit(detail::Link link) : link_(link) {}

  template <typename Entry, typename... Arguments>
  ValueId Make(Entry QconvHost::* entry, Arguments... arguments) {
    return static_cast<ValueId>(link_.Ask<QconvId>(entry, arguments...));
  }

  detail::Link link_;
  bool open_ = true;
};

// A pass's whole world.
class Graph {
 public:
  Graph(const QconvHost* host, QconvContext* context) : link_{host, context} {}

  std::vector<NodeId> Nodes() const {
    return Ids<NodeId>(link_.Ask<QconvIds>(&QconvHost::list_nodes));
  }
  std::vector<ValueId> Values() const {
    return Ids<ValueId>(link_.Ask<QconvIds>(&QconvHost::list_values));
  }
  bool Has(NodeId id) const {
    return link_.Ask<int32_t>(&QconvHost::has_node, detail::Raw(id)) != 0;
  }
  bool Has(ValueId id) const {
    return link_.Ask<int32_t>(&QconvHost::has_value, detail::Raw(id)) != 0;
  }

  Node node(NodeId id) const {
    const auto lent = link_.Ask<QconvNode>(&QconvHost::describe_node, detail::Raw(id));
    Node owned{detail::Owned(lent.op), Ids<ValueId>(lent.inputs), Ids<ValueId>(lent.outputs)};
    for (uint64_t i = 0; i < lent.attribute_count; ++i)
      owned.attributes[detail::Owned(lent.attributes[i].name)] = detail::Owned(lent.attributes[i]);
    owned.name = detail::Owned(lent.name);
    owned.domain = detail::Owned(lent.domain);
    return owned;
  }

  Value value(ValueId id) const {
    const auto lent = link_.Ask<QconvValue>(&QconvHost::describe_value, detail::Raw(id));
    Value owned;
    owned.name = detail::Owned(lent.name);
    owned.type.element = lent.type.element;
    if (lent.type.rank >= 0)
      owned.type.shape = detail::Copied<int64_t>(lent.type.sizes, lent.type.rank);
    owned.producer = static_cast<NodeId>(lent.producer);
    for (uint64_t i = 0; i < lent.use_count; ++i)
      owned.uses.push_back({static_cast<NodeId>(lent.uses[i].node), lent.uses[i].operand});
    owned.is_input = (lent.flags & QCONV_VALUE_IS_INPUT) != 0;
    owned.is_output = (lent.flags & QCONV_VALUE_IS_OUTPUT) != 0;
    owned.is_constant = (lent.flags & QCONV_VALUE_IS_CONSTANT) != 0;
    owned.stays_float = (lent.flags & QCONV_VALUE_STAYS_FLOAT) != 0;
    return owned;
  }

  std::optional<Grid> grid(ValueId id) const {
    const auto lent = link_.Ask<QconvGrid>(&QconvHost::read_grid, detail::Raw(id));
    if (lent.bits == 0) return std::nullopt;
    return Grid{lent.bits,
                lent.is_signed != 0,
                detail::Copied<float>(lent.scales, lent.count),
                detail::Copied<int64_t>(lent.zero_points, lent.count),
                lent.axis,
                lent.block_size};
  }

  // T is float or int64_t, as the constant is.
  template <typename T>
  std::vector<T> Read(ValueId constant) const {
    const auto lent = link_.Ask<QconvValue>(&QconvHost::describe_value, detail::Raw(constant));
    if (lent.type.element != detail::ElementOf<T>())
      throw std::invalid_argument("'" + detail::Owned(lent.name) + "' has another element type");
    std::vector<T> numbers(lent.byte_count / sizeof(T));
    link_.Call(&QconvHost::read_constant, detail::Raw(constant), numbers.data(), lent.byte_count);
    return numbers;
  }

  std::string target() const {
    return detail::Owned(link_.Ask<QconvText>(&QconvHost::describe_target));
  }
  bool IsIntegerOp(std::string_view op) const {
    return link_.Ask<int32_t>(&QconvHost::is_integer_op, detail::Lent(op)) != 0;
  }
  bool Violates(NodeId node, std::string_view fact = {}) const {
    return link_.Ask<int32_t>(&QconvHost::violates, static_cast<QconvId>(node),
                              detail::Lent(fact)) != 0;
  }

  Edit Begin(Promise promise, std::string_view reason) {
    link_.Call(&QconvHost::begin_edit, static_cast<int32_t>(promise), detail::Lent(reason));
    return Edit(link_);
  }
  void Decline(NodeId node, std::string_view code, std::string_view reason) {
    link_.Call(&QconvHost::decline, detail::Raw(node), detail::Lent(code), detail::Lent(reason));
  }

 private:
  template <typename Id>
  static std::vector<Id> Ids(QconvIds ids) {
    return detail::Copied<Id>(ids.data, ids.count);
  }

  detail::Link link_;
};

class Registrar {
 public:
  using Run = std::function<void(Graph&)>;

  void AddPass(const std::string& name, const std::string& stage, const std::string& about,
               Run run) {
    // A plugin is never unloaded.
    static std::deque<Run> runs;
    const QconvPass pass{sizeof(QconvPass),
                         sizeof(QconvHost),
                         name.c_str(),
                         stage.c_str(),
                         about.c_str(),
                         &runs.emplace_back(std::move(run)),
                         RunPass};
    if (host_->add_pass(registrar_, &pass) != QCONV_OK) throw HostError();
  }

  // For QCONV_PLUGIN.
  static QconvStatus Load(const QconvHost* host, QconvRegistrar* raw, void (*fill)(Registrar&)) {
    Registrar registrar(host, raw);
    return detail::Caught([&] { fill(registrar); },
                          [&](QconvText reason) { return host->refuse(raw, reason); });
  }

 private:
  Registrar(const QconvHost* host, QconvRegistrar* raw) : host_(host), registrar_(raw) {}

  static QconvStatus RunPass(void* run, const QconvHost* host, QconvContext* context) {
    Graph graph(host, context);
    return detail::Caught([&] { (*static_cast<Run*>(run))(graph); },
                          [&](QconvText reason) { return host->fail(context, reason); });
  }

  const QconvHost* host_;
  QconvRegistrar* registrar_;
};

}  // namespace qconv::plugin
// NOLINTEND(modernize-use-ranges, modernize-use-constraints, *-enum-size, *-member-init)

// Defines the plugin's entry: QCONV_PLUGIN(registrar) { registrar.AddPass(...); }
#define QCONV_PLUGIN(name)                                                        \
  static void QconvFillRegistrar(::qconv::plugin::Registrar&);                    \
  QconvStatus qconv_plugin_v1(const QconvHost* host, QconvRegistrar* registrar) { \
    return ::qconv::plugin::Registrar::Load(host, registrar, QconvFillRegistrar); \
  }                                                                               \
  static void QconvFillRegistrar(::qconv::plugin::Registrar&(name))

#endif  // QCONV_INCLUDE_QCONV_PLUGIN_HPP_
