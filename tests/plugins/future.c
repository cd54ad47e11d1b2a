/* A plugin for a version of the interface that does not exist. */
int qconv_plugin_v7(void) { return 0; } /* NOLINT(readability-identifier-naming) */
