/* A pass in plain C: it writes Pow(x, 2) as Mul(x, x).
 *
 * After one call has failed, all do, and qconv reports the first. So a pass may check only where it
 * would go on to read a result. */
#include <qconv/plugin.h>
#include <stddef.h>
#include <string.h>

static int IsSquare(const QconvHost* host, QconvContext* context, const QconvNode* node) {
  QconvValue exponent;
  float number = 0;
  if (node->domain.size != 0 || strcmp(node->op.data, "Pow") != 0) return 0;
  if (host->describe_value(context, node->inputs.data[1], &exponent) != QCONV_OK) return 0;
  if ((exponent.flags & QCONV_VALUE_IS_CONSTANT) == 0 || exponent.type.element != QCONV_FLOAT32 ||
      exponent.type.rank != 0)
    return 0;
  host->read_constant(context, node->inputs.data[1], &number, sizeof(number));
  return number == 2;
}

static QconvStatus Run(void* state, const QconvHost* host, QconvContext* context) {
  QconvIds nodes;
  (void)state;
  if (host->list_nodes(context, &nodes) != QCONV_OK) return QCONV_FAILED;
  for (uint64_t i = 0; i < nodes.count; ++i) {
    QconvNode power;
    if (host->describe_node(context, nodes.data[i], &power) != QCONV_OK) return QCONV_FAILED;
    if (!IsSquare(host, context, &power)) continue;

    /* The Mul computes the Pow's own output, which keeps its name, its grid and its readers. */
    const QconvId twice[] = {power.inputs.data[0], power.inputs.data[0]};
    const QconvNode product = {.op = qconv_text("Mul"),
                               .name = power.name,
                               .inputs = {twice, 2},
                               .outputs = power.outputs};
    host->begin_edit(context, QCONV_EDIT_UNROUND, qconv_text("wrote a square as a product"));
    host->remove_node(context, nodes.data[i]);
    host->define_node(context, &product);
    host->drop_encodings(context, qconv_text("the exponent of a square"));
    if (host->commit(context) != QCONV_OK) return QCONV_FAILED;
  }
  return QCONV_OK;
}

QconvStatus qconv_plugin_v1(const QconvHost* host, QconvRegistrar* registrar) {
  const QconvPass pass = {.struct_size = sizeof(QconvPass),
                          .host_size = sizeof(QconvHost),
                          .name = "square-by-mul",
                          .stage = "align",
                          .about = "Writes Pow(x, 2) as Mul(x, x)",
                          .run = Run};
  return host->add_pass(registrar, &pass);
}
