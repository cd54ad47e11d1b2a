/* The declarations of version 1 as released. This copy never changes. */
#ifndef QCONV_INCLUDE_QCONV_PLUGIN_H_
#define QCONV_INCLUDE_QCONV_PLUGIN_H_
#include <stdint.h>
#include <string.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef int32_t QconvStatus;
enum { QCONV_OK = 0, QCONV_FAILED = 1 };
typedef int32_t QconvId;
enum { QCONV_NONE = -1 };
typedef struct QconvIds {
  const QconvId* data;
  uint64_t count;
} QconvIds;
typedef struct QconvText {
  const char* data;
  uint64_t size;
} QconvText;
static inline QconvText qconv_text(const char* terminated) {
  const QconvText text = {terminated, strlen(terminated)};
  return text;
}
enum { QCONV_FLOAT32 = 1, QCONV_INT32 = 6, QCONV_INT64 = 7, QCONV_BOOL = 9 };
typedef struct QconvType {
  int32_t element;
  int32_t rank;
  const int64_t* sizes;
} QconvType;
enum {
  QCONV_ATTRIBUTE_OTHER = 0,
  QCONV_ATTRIBUTE_INT = 1,
  QCONV_ATTRIBUTE_FLOAT = 2,
  QCONV_ATTRIBUTE_TEXT = 3,
  QCONV_ATTRIBUTE_INTS = 4,
  QCONV_ATTRIBUTE_FLOATS = 5,
  QCONV_ATTRIBUTE_TEXTS = 6
};
typedef struct QconvAttribute {
  QconvText name;
  int32_t kind;
  uint64_t count;
  const void* data;
} QconvAttribute;
typedef struct QconvNode {
  QconvText op;
  QconvText domain;
  QconvText name;
  QconvIds inputs;
  QconvIds outputs;
  const QconvAttribute* attributes;
  uint64_t attribute_count;
} QconvNode;
typedef struct QconvUse {
  QconvId node;
  int32_t operand;
} QconvUse;
enum {
  QCONV_VALUE_IS_INPUT = 1,
  QCONV_VALUE_IS_OUTPUT = 2,
  QCONV_VALUE_IS_CONSTANT = 4,
  QCONV_VALUE_STAYS_FLOAT = 8
};
typedef struct QconvValue {
  QconvText name;
  QconvType type;
  QconvId producer;
  uint32_t flags;
  const QconvUse* uses;
  uint64_t use_count;
  uint64_t byte_count;
} QconvValue;
typedef struct QconvGrid {
  int32_t bits;
  int32_t is_signed;
  int32_t axis;
  int64_t block_size;
  const float* scales;
  const int64_t* zero_points;
  uint64_t count;
} QconvGrid;
enum { QCONV_EDIT_EXACT = 0, QCONV_EDIT_UNROUND = 1, QCONV_EDIT_REGRID = 2 };
typedef struct QconvRegistrar QconvRegistrar;
typedef struct QconvContext QconvContext;
typedef struct QconvHost QconvHost;
typedef struct QconvPass {
  uint32_t struct_size;
  uint32_t host_size;
  const char* name;
  const char* stage;
  const char* about;
  void* state;
  QconvStatus (*run)(void* state, const QconvHost* host, QconvContext* context);
} QconvPass;
struct QconvHost {
  uint32_t struct_size;
  QconvStatus (*add_pass)(QconvRegistrar*, const QconvPass* pass);
  QconvStatus (*refuse)(QconvRegistrar*, QconvText reason);
  QconvStatus (*list_nodes)(QconvContext*, QconvIds* nodes);
  QconvStatus (*list_values)(QconvContext*, QconvIds* values);
  QconvStatus (*has_node)(QconvContext*, QconvId node, int32_t* exists);
  QconvStatus (*has_value)(QconvContext*, QconvId value, int32_t* exists);
  QconvStatus (*describe_node)(QconvContext*, QconvId node, QconvNode* description);
  QconvStatus (*describe_value)(QconvContext*, QconvId value, QconvValue* description);
  QconvStatus (*read_grid)(QconvContext*, QconvId value, QconvGrid* grid);
  QconvStatus (*read_constant)(QconvContext*, QconvId value, void* numbers, uint64_t byte_count);
  QconvStatus (*describe_target)(QconvContext*, QconvText* name);
  QconvStatus (*is_integer_op)(QconvContext*, QconvText op, int32_t* runs_in_integers);
  QconvStatus (*begin_edit)(QconvContext*, int32_t promise, QconvText reason);
  QconvStatus (*remove_node)(QconvContext*, QconvId node);
  QconvStatus (*add_node)(QconvContext*, const QconvNode* node, QconvText output_name,
                          QconvId* output);
  QconvStatus (*define_node)(QconvContext*, const QconvNode* node);
  QconvStatus (*declare_value)(QconvContext*, QconvText name, const QconvType* type,
                               QconvId* value);
  QconvStatus (*add_constant)(QconvContext*, QconvText name, const QconvType* type,
                              const void* numbers, uint64_t byte_count, const QconvGrid* grid,
                              QconvId replaces, QconvId* value);
  QconvStatus (*clone_constant)(QconvContext*, QconvId constant, QconvId* clone);
  QconvStatus (*set_grid)(QconvContext*, QconvId value, const QconvGrid* grid);
  QconvStatus (*rewire)(QconvContext*, QconvUse use, QconvId value);
  QconvStatus (*drop_encodings)(QconvContext*, QconvText reason);
  QconvStatus (*commit)(QconvContext*);
  QconvStatus (*cancel)(QconvContext*);
  QconvStatus (*decline)(QconvContext*, QconvId node, QconvText code, QconvText reason);
  QconvStatus (*fail)(QconvContext*, QconvText reason);
};
__attribute__((visibility("default"))) QconvStatus qconv_plugin_v1(const QconvHost* host,
                                                                   QconvRegistrar* registrar);
#ifdef __cplusplus
}
#endif
#endif
