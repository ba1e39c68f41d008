// Makes a copy of an XNNPACK blob in which the inner values are further outputs.
#ifndef ETF_MODEL_XNN_PATCH_H
#define ETF_MODEL_XNN_PATCH_H

#include "model/xnn_graph.h"

typedef struct etf_xnn_patch {
  ETF_ARRAY(char) blob;                   // Empty if the original was not understood.
  etf_xnn_graph graph;                    // Of the copy.
  uint32_t own_arguments, argument_count; // Of the original, and of the copy.
  bool is_partial; // The runtime does not take as many outputs as there are values.
} etf_xnn_patch;

// False when memory runs out. Free the patch either way.
bool etf_xnn_patch_blob(etf_xnn_patch *patch, etf_text blob);
void etf_xnn_patch_free(etf_xnn_patch *patch);

// Whether the node's output is worth logging, and can be read.
bool etf_xnn_node_is_shown(const etf_xnn_graph *graph, const etf_xnn_node *node);

// Marks the values that are NHWC where PyTorch has NCHW. The inputs are marked already.
void etf_xnn_follow_layouts(const etf_xnn_graph *graph, bool *is_channels_last);

#endif
