/* qconv's plugin interface, version 1. A plugin is a shared library that defines qconv_plugin_v1
 * and links nothing of qconv's. The manual's page on plugins is the guide; this is the reference.
 *
 * QconvHost and QconvPass begin with their size, and only ever grow at the end. No other struct
 * changes. The host copies what it is handed, and what it lends stays its own. */
#ifndef QCONV_INCLUDE_QCONV_PLUGIN_H_
#define QCONV_INCLUDE_QCONV_PLUGIN_H_

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C. */
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t QconvStatus;
enum { QCONV_OK = 0, QCONV_FAILED = 1 };

/* Of a node or of a value. An id is never reused; one that is gone makes a call fail. */
typedef int32_t QconvId;
enum { QCONV_NONE = -1 };

typedef struct QconvIds {
  const QconvId* data;
  uint64_t count;
} QconvIds;

/* UTF-8. Text from the host also ends in a zero byte. */
typedef struct QconvText {
  const char* data;
  uint64_t size;
} QconvText;

static inline QconvText qconv_text(const char* terminated) {
  const QconvText text = {terminated, strlen(terminated)};
  return text;
}

/* Element types have the numbers of ONNX's TensorProto.DataType. These are the usual ones. */
enum { QCONV_FLOAT32 = 1, QCONV_INT32 = 6, QCONV_INT64 = 7, QCONV_BOOL = 9 };

typedef struct QconvType {
  int32_t element;      /* 0 if unknown */
  int32_t rank;         /* -1 if unknown */
  const int64_t* sizes; /* -1 where known only at run time */
} QconvType;

enum {
  QCONV_ATTRIBUTE_OTHER = 0, /* a tensor, say; it can only be handed back as it was lent */
  QCONV_ATTRIBUTE_INT = 1,   /* int64_t */
  QCONV_ATTRIBUTE_FLOAT = 2, /* float */
  QCONV_ATTRIBUTE_TEXT = 3,  /* QconvText */
  QCONV_ATTRIBUTE_INTS = 4,
  QCONV_ATTRIBUTE_FLOATS = 5,
  QCONV_ATTRIBUTE_TEXTS = 6
};

typedef struct QconvAttribute {
  QconvText name;
  int32_t kind;
  uint64_t count; /* 1, except for the lists */
  const void* data;
} QconvAttribute;

/* A standard op has its form in the newest opset, and is described with its default attributes.
 * A value has a grid, and "Requantize" moves it to another. QuantizeLinear and DequantizeLinear
 * are left only where no grid can stand for them, as at an integer input. */
typedef struct QconvNode {
  QconvText op;
  QconvText domain; /* empty for the standard one */
  QconvText name;
  QconvIds inputs; /* QCONV_NONE for one that is left out */
  QconvIds outputs;
  const QconvAttribute* attributes;
  uint64_t attribute_count;
} QconvNode;

/* A place where a value is read. An operand past the node's inputs is a read by one of its bodies.
 */
typedef struct QconvUse {
  QconvId node;
  int32_t operand;
} QconvUse;

enum {
  QCONV_VALUE_IS_INPUT = 1,
  QCONV_VALUE_IS_OUTPUT = 2,
  QCONV_VALUE_IS_CONSTANT = 4,
  QCONV_VALUE_STAYS_FLOAT = 8 /* on purpose: it cannot be given a grid */
};

typedef struct QconvValue {
  QconvText name;
  QconvType type;
  QconvId producer; /* QCONV_NONE for an input or a constant */
  uint32_t flags;
  const QconvUse* uses;
  uint64_t use_count;
  uint64_t byte_count; /* of a constant's numbers */
} QconvValue;

/* real = scale * (code - zero point) */
typedef struct QconvGrid {
  int32_t bits; /* 0 for no grid */
  int32_t is_signed;
  int32_t axis;       /* -1 for one scale */
  int64_t block_size; /* 0, unless the scales are for blocks along the axis */
  const float* scales;
  const int64_t* zero_points;
  uint64_t count;
} QconvGrid;

/* What an edit promises. Verification holds it to that. */
enum {
  QCONV_EDIT_EXACT = 0,   /* the simulation is identical */
  QCONV_EDIT_UNROUND = 1, /* the float function is equal; roundings may go */
  QCONV_EDIT_REGRID = 2   /* a tensor gets a grid that it did not have */
};

typedef struct QconvRegistrar QconvRegistrar;
typedef struct QconvContext QconvContext;
typedef struct QconvHost QconvHost;

typedef struct QconvPass {
  uint32_t struct_size; /* sizeof(QconvPass) */
  uint32_t host_size;   /* sizeof(QconvHost): an older qconv refuses the pass */
  const char* name;
  const char* stage; /* one of those that `qconv passes` lists, such as "align" */
  const char* about; /* one line; may be null */
  void* state;
  /* It is run again until it makes no edit. */
  QconvStatus (*run)(void* state, const QconvHost* host, QconvContext* context);
} QconvPass;

/* A call that fails changes nothing, and so do all calls after it. The pass then counts as failed
 * whatever it returns, with the first cause. */
struct QconvHost {
  uint32_t struct_size;

  /* While loading. */
  QconvStatus (*add_pass)(QconvRegistrar*, const QconvPass* pass);
  QconvStatus (*refuse)(QconvRegistrar*, QconvText reason);

  /* Reading the graph. These two lists last until the pass returns, so they can go stale.
   * Producers come before their readers. */
  QconvStatus (*list_nodes)(QconvContext*, QconvIds* nodes);
  QconvStatus (*list_values)(QconvContext*, QconvIds* values);
  QconvStatus (*has_node)(QconvContext*, QconvId node, int32_t* exists);
  QconvStatus (*has_value)(QconvContext*, QconvId value, int32_t* exists);
  /* What these lend lasts until the next commit or cancel. */
  QconvStatus (*describe_node)(QconvContext*, QconvId node, QconvNode* description);
  QconvStatus (*describe_value)(QconvContext*, QconvId value, QconvValue* description);
  QconvStatus (*read_grid)(QconvContext*, QconvId value, QconvGrid* grid);
  /* Row-major, and as the simulation sees them: on their grid, if they have one. */
  QconvStatus (*read_constant)(QconvContext*, QconvId value, void* numbers, uint64_t byte_count);

  /* Asking about the target. */
  QconvStatus (*describe_target)(QconvContext*, QconvText* name);
  QconvStatus (*is_integer_op)(QconvContext*, QconvText op, int32_t* runs_in_integers);

  /* Editing. One edit is open at a time, and the graph changes only when it is committed. A value
   * keeps its id for as long as it means the same numbers: to replace a node, remove it and define
   * its output anew. `reason` is for the summary, in the same words for all edits of a kind. */
  QconvStatus (*begin_edit)(QconvContext*, int32_t promise, QconvText reason);
  QconvStatus (*remove_node)(QconvContext*, QconvId node);
  /* For a node that lists no outputs. It gets one new one, whose type is inferred. */
  QconvStatus (*add_node)(QconvContext*, const QconvNode* node, QconvText output_name,
                          QconvId* output);
  /* For a node whose outputs exist, or have been declared. */
  QconvStatus (*define_node)(QconvContext*, const QconvNode* node);
  QconvStatus (*declare_value)(QconvContext*, QconvText name, const QconvType* type,
                               QconvId* value);
  /* The constant answers for the ledger entry of `replaces`, which may be QCONV_NONE. A constant
   * with no grid takes one of 0 bits, not a null pointer. */
  QconvStatus (*add_constant)(QconvContext*, QconvText name, const QconvType* type,
                              const void* numbers, uint64_t byte_count, const QconvGrid* grid,
                              QconvId replaces, QconvId* value);
  QconvStatus (*clone_constant)(QconvContext*, QconvId constant, QconvId* clone);
  /* A grid that the input gave to an activation cannot be overwritten. */
  QconvStatus (*set_grid)(QconvContext*, QconvId value, const QconvGrid* grid);
  QconvStatus (*rewire)(QconvContext*, QconvUse use, QconvId value);
  /* Lets the edit erase values that have an entry. The ledger gives this reason. */
  QconvStatus (*drop_encodings)(QconvContext*, QconvText reason);
  QconvStatus (*commit)(QconvContext*);
  QconvStatus (*cancel)(QconvContext*);

  /* Reports a rewrite that seemed to apply and was not made. `code` is stable, for programs. */
  QconvStatus (*decline)(QconvContext*, QconvId node, QconvText code, QconvText reason);
  /* Ends the conversion with this message. Returns QCONV_FAILED. */
  QconvStatus (*fail)(QconvContext*, QconvText reason);

  /* Whether the node, as it stands, breaks the target's fact of this id. With an empty id, whether
   * the target has anything against it, such as a tensor that has no grid yet. */
  QconvStatus (*violates)(QconvContext*, QconvId node, QconvText fact, int32_t* violates);
};

/* The one symbol that a plugin defines. It adds its passes. */
__attribute__((visibility("default"))) QconvStatus qconv_plugin_v1(const QconvHost* host,
                                                                   QconvRegistrar* registrar);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif /* QCONV_INCLUDE_QCONV_PLUGIN_H_ */
