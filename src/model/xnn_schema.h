// The parts of XNNPACK's schema.fbs, and of the header before it, that etfast uses.
#ifndef ETF_MODEL_XNN_SCHEMA_H
#define ETF_MODEL_XNN_SCHEMA_H

#include "base/flatbuffer.h"

// A field's number is its place in its table; a union takes two, its tag first.
enum {
  GRAPH_NODES = 1,
  GRAPH_VALUES = 2,
  GRAPH_EXTERNS = 3,
  GRAPH_OUTPUTS = 5,
  GRAPH_CONSTANTS = 8
};
enum { CONSTANT_SIZE = 1, CONSTANT_NAME = 2 };
enum { UNION_TAG, UNION_MEMBER, NODE_HANDLE, NODE_RANGE };
enum { VALUE_QUANTIZED = 2, QUANTIZED_TENSOR = 0, QUANTIZED_TAG, QUANTIZED_PARAMETERS };
enum {
  PER_CHANNEL = 1,
  PER_TENSOR = 2,
  PER_GROUP = 4,
  SCALES = 0,
  CHANNEL_SCALE_COUNT = 3,
  GROUP_SCALE_COUNT = 5
};
enum { FLAG_INPUT = 1, FLAG_OUTPUT = 2, TRANSPOSE_PERMUTATION = 1 };
enum {
  TENSOR_DTYPE,
  TENSOR_RANK,
  TENSOR_DIMS,
  TENSOR_CONSTANT,
  TENSOR_EXTERNAL_ID,
  TENSOR_FLAGS,
  TENSOR_ID,
  TENSOR_FIELDS
};
enum {
  GRAPH_OFFSET_AT = 10,
  GRAPH_SIZE_AT = 14,
  CONSTANTS_OFFSET_AT = 18,
  HEADER_BYTES = 30,
  INSERTED_HANDLE = 65535
};

enum { PER_TENSOR_SCALE, PER_TENSOR_ZERO_POINT };

// The blob's FlatBuffer. It is empty for another format.
etf_fb etf_xnn_flatbuffer(etf_text blob);

#endif
