// From schema.fbs in ExecuTorch's XNNPACK backend, and from what its operators are seen to be.
#include "model/xnn_types.h"

#include "format/bytes.h"

#define VIEWS "Static Reshape|Static Expand Dims|Fuse Dims|Split Dims|Copy"
#define PRODUCTS "Fully Connected|Dynamic Fully Connected"

// clang-format off
#define UNARY(names) {"|" names "|", ETF_XNN_ELEMENTWISE, 0, 1, 1}
#define BINARY(names) {"|" names "|", ETF_XNN_ELEMENTWISE, 0, 2, 2}
#define OTHER(names, traits, input) {"|" names "|", traits, input, 1, (input) + 1}
#define FUNCTION(names, words) {"|" names "|", ETF_XNN_ELEMENTWISE, 0, 1, 1, words}
#define POOLING(names, words) {"|" names "|", ETF_XNN_POOLS, 10, 1, 11, words}
#define PRODUCT(names, output) {"|" names "|", ETF_XNN_HEAVY, 0, 2, output, "linear mm matmul attention"}
// A batch norm that stands alone is run as one too.
#define CONVOLUTION(names, traits) {"|" names "|", ETF_XNN_HEAVY | ETF_XNN_CONVOLUTION | (traits), 15, 2, 18, "conv batch_norm"}
#define CONCATENATE(count) {"|Copy|", ETF_XNN_COPIES_INPUTS, 1, count, 5}

static const etf_xnn_type types[] = {
    [1] = BINARY("Add|Copy"),
    [2] = PRODUCT(PRODUCTS, 3),
    [3] = {"|Softmax|", 0, 0, 1, 1, "softmax attention"},
    [4] = FUNCTION("Sigmoid", "sigmoid silu glu"),
    [5] = OTHER("Transpose|" VIEWS, ETF_XNN_MAY_VANISH | ETF_XNN_PERMUTES, 2),
    [6] = OTHER("Clamp", ETF_XNN_MAY_VANISH, 0),
    [7] = CONVOLUTION("Convolution|" PRODUCTS, 0),
    [8] = BINARY("Divide|Multiply|Copy"),
    [9] = OTHER("Resize Bilinear", 0, 2),
    [10] = OTHER("Constant Pad", ETF_XNN_MAY_VANISH, 3),
    [11] = POOLING("Average Pooling", "avg_pool mean"),
    [12] = BINARY("Minimum|Clamp"),
    [13] = CONVOLUTION("Convolution", 0), // Depthwise.
    [14] = POOLING("Max Pooling", "max"),
    [15] = BINARY("Multiply|Square|Negate|Copy"),
    [16] = BINARY("Subtract|Negate|Copy"),
    [17] = UNARY("Floor"),
    [18] = OTHER("Convert", ETF_XNN_MAY_VANISH | ETF_XNN_CONVERTS, 0),
    [19] = OTHER("Mean|Mean Squared", 0, 0),
    [20] = OTHER(VIEWS, ETF_XNN_MAY_VANISH | ETF_XNN_RESHAPES, 2),
    [21] = OTHER("ArgMax Pooling", 0, 6),
    [22] = UNARY("Square Root"),
    [23] = UNARY("Ceiling"),
    [24] = UNARY("HardSwish"),
    [25] = OTHER("LeakyReLU", ETF_XNN_ELEMENTWISE, 1),
    [26] = BINARY("Maximum|Clamp"),
    [27] = UNARY("Negate"),
    [28] = UNARY("Square"),
    [29] = OTHER("ELU", ETF_XNN_ELEMENTWISE, 1),
    [30] = UNARY("Abs"),
    [31] = BINARY("PReLU"),
    [32] = CONCATENATE(2),
    [33] = CONCATENATE(3),
    [34] = CONCATENATE(4),
    [35] = OTHER("Slice|" VIEWS, ETF_XNN_SLICES, 3),
    [36] = {"|Scaled Dot-Product Attention|", ETF_XNN_ATTENTION, 0, 3, 5},
    [37] = PRODUCT("Batch Matrix Multiply|" PRODUCTS, 2),
    [38] = CONCATENATE(4), // Of five, of which the last is not shown.
    [39] = CONVOLUTION("Deconvolution", ETF_XNN_TRANSPOSED),
    [40] = UNARY("Reciprocal Square Root"),
    [41] = UNARY("Log"),
    [42] = FUNCTION("GELU", "gelu"),
    [43] = FUNCTION("TanH", "tanh"),
    [44] = UNARY("Exp"),
    [45] = UNARY("Sine"),
    [46] = OTHER("Copy", ETF_XNN_MAY_VANISH, 0),
    [47] = UNARY("Cosine"),
    [48] = FUNCTION("ApproxGELU", "gelu")};
// clang-format on

const etf_xnn_type *etf_xnn_type_of(uint32_t tag) {
  return tag < ETF_COUNT_OF(types) && types[tag].operators ? &types[tag] : NULL;
}

bool etf_xnn_is_heavy_event(etf_text name) {
  static const char *const starts[] = {"Convolution (", "Deconvolution (", "Fully Connected (",
                                       "Dynamic Fully Connected (", "Batch Matrix Multiply ("};
  bool found = false;
  for (size_t i = 0; i < ETF_COUNT_OF(starts); i++)
    found |= etf_text_starts_with(name, starts[i]);
  return found;
}
