// The graph in an XNNPACK delegate's blob. It points into the blob, and never reaches its weights.
#ifndef ETF_MODEL_XNN_GRAPH_H
#define ETF_MODEL_XNN_GRAPH_H

#include "base/dictionary.h"
#include "model/program.h"
#include "model/xnn_types.h"

#define ETF_XNNPACK_BACKEND "XnnpackBackend"

typedef struct etf_xnn_value {
  const char *dtype;   // Null if the graph does not describe this value.
  const uint8_t *dims; // 32-bit, at any alignment. Images are NHWC.
  uint32_t rank;
  bool is_constant, is_input, is_output;
  bool is_fixed;     // It follows from constants alone; etf_xnn_follow_constants says.
  int32_t stored_as; // An etf_dtype; -1 if its bytes alone do not give its values.
  float scale;       // 0 unless it has one for the whole tensor.
  int32_t zero_point;
  uint32_t argument;   // Of the call, for an input or an output.
  uint32_t pointer_at; // Of the offset to its table, in the FlatBuffer.
  double size_bytes;   // As it is packed, with its scales. NaN for a dtype of a later schema.
} etf_xnn_value;

enum { ETF_XNN_MAX_INPUTS = 4, ETF_XNN_MAX_RANK = 6 };

// Values are indices, or ETF_NONE. The second input of a heavy node is its weight.
typedef struct etf_xnn_node {
  const etf_xnn_type *type; // Null for one of a later schema.
  uint32_t handle;          // In the ETRecord; ETF_NONE for a node that lowering inserted.
  uint32_t inputs[ETF_XNN_MAX_INPUTS], bias, output;
  bool has_range;
  const uint8_t
      *order; // 32-bit: a transpose's, or the sizes of a reshape with 0 for the one that follows.
  uint32_t order_count;
  struct {
    uint32_t padding, span, stride;
  } window[2];         // Of a convolution or pooling, for the height and width.
  bool moves_channels; // A transpose from NCHW to NHWC, or back.
  bool puts_channels_last;
} etf_xnn_node;

typedef struct etf_xnn_graph {
  ETF_ARRAY(etf_xnn_node) nodes;
  ETF_ARRAY(etf_xnn_value) values;
  uint32_t (*resized)[ETF_XNN_MAX_RANK]; // By value, once it has a run's sizes.
} etf_xnn_graph;

// A blob that is damaged, or of another format, gives no nodes. False when memory runs out. Free
// the graph either way.
// Calls that share a blob must not make the work outgrow the file, so
// `*items_so_far` counts what was read, and past a limit there are no nodes.
bool etf_read_xnn_graph(etf_xnn_graph *graph, const etf_program *program,
                        const etf_instruction *call, size_t *items_so_far);
bool etf_parse_xnn_graph(etf_xnn_graph *graph, etf_text blob); // The same, with no limit.
void etf_xnn_graph_free(etf_xnn_graph *graph);

// The inputs that follow from constants are marked already.
void etf_xnn_follow_constants(etf_xnn_graph *graph);

// Takes the sizes that a run gave the call's arguments, in the order in which they lie in memory,
// and gives them to every value. ETF_SKIPPED leaves the graph at its bounds, if they cannot be
// followed.
etf_status etf_xnn_resize(etf_xnn_graph *graph, const uint32_t (*arguments)[ETF_XNN_MAX_RANK],
                          size_t count);

// 0 for a blob of another format.
uint32_t etf_xnn_output_count(etf_text blob);

// A weight that lies outside the blob, under a name. The name is empty for one within it.
typedef struct etf_xnn_weight {
  etf_text name;
  uint64_t size_bytes;
} etf_xnn_weight;

// False past the last, and for a blob that is damaged or of another format.
bool etf_xnn_weight_at(etf_text blob, size_t index, etf_xnn_weight *weight);

// Whether the blob names a weight that is not among `names`.
bool etf_xnn_needs_other_weights(etf_text blob, const etf_dictionary *names);

// 0 if it is not known.
uint64_t etf_xnn_elements(const etf_xnn_graph *graph, uint32_t value);

#endif
