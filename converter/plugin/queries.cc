// The entries of the table that read.
#include <algorithm>
#include <span>
#include <variant>

#include "converter/base/text.h"
#include "converter/plugin/internal/context.h"

namespace qconv {
namespace {

QconvText Lent(const std::string& text) { return {text.c_str(), text.size()}; }

QconvIds Lent(std::span<const ValueId> ids) {
  static_assert(std::is_same_v<std::underlying_type_t<ValueId>, QconvId>);
  return {reinterpret_cast<const QconvId*>(ids.data()), ids.size()};
}

QconvAttribute Lent(const std::string& name, const Attribute& attribute,
                    QconvContext::Loans& loans) {
  const auto lend = [&](int32_t kind, const void* data, uint64_t count = 1) {
    return QconvAttribute{Lent(name), kind, count, data};
  };
  if (const auto* number = std::get_if<int64_t>(&attribute))
    return lend(QCONV_ATTRIBUTE_INT, number);
  if (const auto* number = std::get_if<float>(&attribute))
    return lend(QCONV_ATTRIBUTE_FLOAT, number);
  if (const auto* text = std::get_if<std::string>(&attribute))
    return lend(QCONV_ATTRIBUTE_TEXT, loans.texts.emplace_back(1, Lent(*text)).data());
  if (const auto* list = std::get_if<std::vector<int64_t>>(&attribute))
    return lend(QCONV_ATTRIBUTE_INTS, list->data(), list->size());
  if (const auto* list = std::get_if<std::vector<float>>(&attribute))
    return lend(QCONV_ATTRIBUTE_FLOATS, list->data(), list->size());
  if (const auto* list = std::get_if<std::vector<std::string>>(&attribute)) {
    std::vector<QconvText>& texts = loans.texts.emplace_back();
    for (const std::string& text : *list) texts.push_back(Lent(text));
    return lend(QCONV_ATTRIBUTE_TEXTS, texts.data(), texts.size());
  }
  loans.other_attributes.insert(&attribute);
  return lend(QCONV_ATTRIBUTE_OTHER, &attribute);
}

template <typename Id>
absl::Status LendList(QconvContext& context, const std::vector<Id>& ids, QconvIds* lent) {
  std::vector<QconvId>& list = context.lists.emplace_back(ids.size());
  std::ranges::transform(ids, list.begin(), [](Id id) { return static_cast<QconvId>(id); });
  *lent = {list.data(), list.size()};
  return absl::OkStatus();
}

absl::Status ListNodes(QconvContext& context, QconvIds* nodes) {
  return LendList(context, context.rewriter.graph().Nodes(), nodes);
}

absl::Status ListValues(QconvContext& context, QconvIds* values) {
  return LendList(context, context.rewriter.graph().Values(), values);
}

template <typename Id>
absl::Status Has(QconvContext& context, QconvId id, int32_t* exists) {
  *exists = context.rewriter.graph().contains(Id{id}) ? 1 : 0;
  return absl::OkStatus();
}

absl::Status DescribeNode(QconvContext& context, QconvId id, QconvNode* description) {
  ABSL_ASSIGN_OR_RETURN(const Node* node, context.FindNode(id));
  std::vector<QconvAttribute>& attributes = context.loans.attributes[NodeId{id}];
  if (attributes.empty()) {
    for (const auto& [name, attribute] : node->attributes)
      attributes.push_back(Lent(name, attribute, context.loans));
  }
  *description = {Lent(node->op),      Lent(node->domain), Lent(node->name), Lent(node->inputs()),
                  Lent(node->outputs), attributes.data(),  attributes.size()};
  return absl::OkStatus();
}

uint64_t ByteCount(const Value& value) {
  return value.constant ? value.constant->size() * BytesOf(value.constant->dtype()) : 0;
}

absl::Status DescribeValue(QconvContext& context, QconvId id, QconvValue* description) {
  ABSL_ASSIGN_OR_RETURN(const Value* value, context.FindValue(id));
  std::vector<QconvUse>& uses = context.loans.uses[ValueId{id}];
  if (uses.empty()) {
    for (const Use use : value->uses) uses.push_back({static_cast<QconvId>(use.node), use.operand});
  }
  uint32_t flags = 0;
  if (value->is_input) flags |= QCONV_VALUE_IS_INPUT;
  if (value->is_output) flags |= QCONV_VALUE_IS_OUTPUT;
  if (value->constant) flags |= QCONV_VALUE_IS_CONSTANT;
  if (std::holds_alternative<KeepFloat>(value->quant.form)) flags |= QCONV_VALUE_STAYS_FLOAT;
  const TensorType& type = value->type;
  *description = {
      Lent(value->name),
      {static_cast<int32_t>(type.dtype), type.rank(), type.shape ? type.shape->data() : nullptr},
      static_cast<QconvId>(value->producer),
      flags,
      uses.data(),
      uses.size(),
      ByteCount(*value)};
  return absl::OkStatus();
}

absl::Status ReadGrid(QconvContext& context, QconvId id, QconvGrid* lent) {
  ABSL_ASSIGN_OR_RETURN(const Value* value, context.FindValue(id));
  *lent = {};
  if (const Encoding* grid = value->encoding()) {
    *lent = {grid->type().bits,
             grid->type().is_signed ? 1 : 0,
             grid->per_tensor() ? -1 : grid->granularity().axis,
             grid->granularity().block_size,
             grid->scales().data(),
             grid->zero_points().data(),
             grid->scales().size()};
  }
  return absl::OkStatus();
}

absl::Status ReadConstant(QconvContext& context, QconvId id, void* numbers, uint64_t byte_count) {
  ABSL_ASSIGN_OR_RETURN(const Value* value, context.FindValue(id));
  if (!value->constant)
    return BadInput("it reads the numbers of ", Quoted(value->name), ", which is not a constant");
  const uint64_t room = numbers == nullptr ? 0 : byte_count;
  if (room != ByteCount(*value)) {
    return BadInput("it gives room for ", room, " bytes of ", Quoted(value->name), ", which has ",
                    ByteCount(*value));
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor tensor, value->SimulatedConstant().Materialize());
  std::ranges::copy(tensor.bytes().substr(0, room), static_cast<char*>(numbers));
  return absl::OkStatus();
}

absl::Status DescribeTarget(QconvContext& context, QconvText* name) {
  *name = Lent(context.rewriter.profile().name);
  return absl::OkStatus();
}

absl::Status IsIntegerOp(QconvContext& context, QconvText op, int32_t* runs_in_integers) {
  *runs_in_integers = context.rewriter.profile().HasIntegerKernel(Owned(op)) ? 1 : 0;
  return absl::OkStatus();
}

absl::Status Violates(QconvContext& context, QconvId id, QconvText fact, int32_t* violates) {
  ABSL_RETURN_IF_ERROR(context.FindNode(id).status());
  const Rewriter& rewriter = context.rewriter;
  if (!context.judge) context.judge.emplace(rewriter.profile(), rewriter.ops(), rewriter.graph());
  const auto is_it = [wanted = Owned(fact)](const Violation& found) {
    return wanted.empty() || (found.fact != nullptr && found.fact->id == wanted);
  };
  *violates = std::ranges::any_of(context.judge->ViolationsAt(NodeId{id}), is_it) ? 1 : 0;
  return absl::OkStatus();
}

}  // namespace

void OfferQueries(QconvHost& host) {
  host.list_nodes = Entry<ListNodes>;
  host.list_values = Entry<ListValues>;
  host.has_node = Entry<Has<NodeId>>;
  host.has_value = Entry<Has<ValueId>>;
  host.describe_node = Entry<DescribeNode>;
  host.describe_value = Entry<DescribeValue>;
  host.read_grid = Entry<ReadGrid>;
  host.read_constant = Entry<ReadConstant>;
  host.describe_target = Entry<DescribeTarget>;
  host.is_integer_op = Entry<IsIntegerOp>;
  host.violates = Entry<Violates>;
}

}  // namespace qconv
