/* The built-in pass split-shared-constants, through the C interface. */
#include <qconv/plugin.h>

static QconvStatus Run(void* state, const QconvHost* host, QconvContext* context) {
  QconvIds values;
  (void)state;
  if (host->list_values(context, &values) != QCONV_OK) return QCONV_FAILED;
  for (uint64_t i = 0; i < values.count; ++i) {
    QconvValue value;
    if (host->describe_value(context, values.data[i], &value) != QCONV_OK) return QCONV_FAILED;
    const uint64_t keeps = (value.flags & QCONV_VALUE_IS_OUTPUT) != 0 ? 0 : 1;
    if ((value.flags & QCONV_VALUE_IS_CONSTANT) == 0 || value.use_count <= keeps) continue;
    host->begin_edit(context, QCONV_EDIT_EXACT, qconv_text("gave each reader its own copy"));
    for (uint64_t use = keeps; use < value.use_count; ++use) {
      QconvId clone = QCONV_NONE;
      host->clone_constant(context, values.data[i], &clone);
      host->rewire(context, value.uses[use], clone);
    }
    host->commit(context);
  }
  return QCONV_OK;
}

QconvStatus qconv_plugin_v1(const QconvHost* host, QconvRegistrar* registrar) {
  const QconvPass pass = {
      sizeof(QconvPass), sizeof(QconvHost), "split-shared-constants-twin", "split", 0, 0, Run};
  return host->add_pass(registrar, &pass);
}
