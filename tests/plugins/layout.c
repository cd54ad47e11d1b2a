/* Pins what version 1 has, on x86-64. A change here breaks every plugin that is already built. */
#include <qconv/plugin.h>
#include <stddef.h>

#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
#define IS(name, number) _Static_assert((name) == (number), #name)

AT(QconvIds, data, 0);
AT(QconvIds, count, 8);
SIZE(QconvIds, 16);

AT(QconvText, data, 0);
AT(QconvText, size, 8);
SIZE(QconvText, 16);

AT(QconvType, element, 0);
AT(QconvType, rank, 4);
AT(QconvType, sizes, 8);
SIZE(QconvType, 16);

AT(QconvAttribute, name, 0);
AT(QconvAttribute, kind, 16);
AT(QconvAttribute, count, 24);
AT(QconvAttribute, data, 32);
SIZE(QconvAttribute, 40);

AT(QconvNode, op, 0);
AT(QconvNode, domain, 16);
AT(QconvNode, name, 32);
AT(QconvNode, inputs, 48);
AT(QconvNode, outputs, 64);
AT(QconvNode, attributes, 80);
AT(QconvNode, attribute_count, 88);
SIZE(QconvNode, 96);

AT(QconvUse, node, 0);
AT(QconvUse, operand, 4);
SIZE(QconvUse, 8);

AT(QconvValue, name, 0);
AT(QconvValue, type, 16);
AT(QconvValue, producer, 32);
AT(QconvValue, flags, 36);
AT(QconvValue, uses, 40);
AT(QconvValue, use_count, 48);
AT(QconvValue, byte_count, 56);
SIZE(QconvValue, 64);

AT(QconvGrid, bits, 0);
AT(QconvGrid, is_signed, 4);
AT(QconvGrid, axis, 8);
AT(QconvGrid, block_size, 16);
AT(QconvGrid, scales, 24);
AT(QconvGrid, zero_points, 32);
AT(QconvGrid, count, 40);
SIZE(QconvGrid, 48);

AT(QconvPass, struct_size, 0);
AT(QconvPass, host_size, 4);
AT(QconvPass, name, 8);
AT(QconvPass, stage, 16);
AT(QconvPass, about, 24);
AT(QconvPass, state, 32);
AT(QconvPass, run, 40);

AT(QconvHost, struct_size, 0);
AT(QconvHost, add_pass, 8);
AT(QconvHost, refuse, 16);
AT(QconvHost, list_nodes, 24);
AT(QconvHost, list_values, 32);
AT(QconvHost, has_node, 40);
AT(QconvHost, has_value, 48);
AT(QconvHost, describe_node, 56);
AT(QconvHost, describe_value, 64);
AT(QconvHost, read_grid, 72);
AT(QconvHost, read_constant, 80);
AT(QconvHost, describe_target, 88);
AT(QconvHost, is_integer_op, 96);
AT(QconvHost, begin_edit, 104);
AT(QconvHost, remove_node, 112);
AT(QconvHost, add_node, 120);
AT(QconvHost, define_node, 128);
AT(QconvHost, declare_value, 136);
AT(QconvHost, add_constant, 144);
AT(QconvHost, clone_constant, 152);
AT(QconvHost, set_grid, 160);
AT(QconvHost, rewire, 168);
AT(QconvHost, drop_encodings, 176);
AT(QconvHost, commit, 184);
AT(QconvHost, cancel, 192);
AT(QconvHost, decline, 200);
AT(QconvHost, fail, 208);
AT(QconvHost, violates, 216);

IS(QCONV_OK, 0);
IS(QCONV_FAILED, 1);
IS(QCONV_NONE, -1);
IS(QCONV_FLOAT32, 1);
IS(QCONV_INT32, 6);
IS(QCONV_INT64, 7);
IS(QCONV_BOOL, 9);
IS(QCONV_ATTRIBUTE_OTHER, 0);
IS(QCONV_ATTRIBUTE_INT, 1);
IS(QCONV_ATTRIBUTE_FLOAT, 2);
IS(QCONV_ATTRIBUTE_TEXT, 3);
IS(QCONV_ATTRIBUTE_INTS, 4);
IS(QCONV_ATTRIBUTE_FLOATS, 5);
IS(QCONV_ATTRIBUTE_TEXTS, 6);
IS(QCONV_VALUE_IS_INPUT, 1);
IS(QCONV_VALUE_IS_OUTPUT, 2);
IS(QCONV_VALUE_IS_CONSTANT, 4);
IS(QCONV_VALUE_STAYS_FLOAT, 8);
IS(QCONV_EDIT_EXACT, 0);
IS(QCONV_EDIT_UNROUND, 1);
IS(QCONV_EDIT_REGRID, 2);
