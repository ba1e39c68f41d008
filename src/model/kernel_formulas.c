// From the operators' schemas in ExecuTorch's portable, quantized, LLM and Cortex-M libraries. A
// kernel that is not listed may do any amount of work.
#include "model/kernel_formulas.h"

#include "format/bytes.h"

#include <stdio.h>

typedef struct family {
  const char *prefix, *names; // Each name stands between two spaces.
  etf_kernel_formula formula;
} family;

#define ATEN "aten::"
#define QUANTIZED "quantized_decomposed::"
#define CORTEX_M "cortex_m::"

// clang-format off
static const family families[] = {
    {ATEN, " mm bmm linear ", {ETF_FORMULA_PRODUCT, true, 0, 1}},
    {ATEN, " addmm ", {ETF_FORMULA_PRODUCT, true, 1, 2}},
    {ATEN, " convolution ", {ETF_FORMULA_CONVOLUTION, true, 0, 1, .switch_argument = 6}},
    {ATEN, " _native_batch_norm_legit_no_training _softmax abs add avg_pool2d cat ceil clamp"
           " constant_pad_nd cos div elu exp floor gelu hardtanh leaky_relu log"
           " max_pool2d_with_indices maximum mean minimum mul neg permute_copy relu rsqrt sigmoid sin"
           " sqrt sub tanh upsample_bilinear2d ", {ETF_FORMULA_WHOLE, true}},
    {ATEN, " _adaptive_avg_pool2d _conj_physical _log_softmax _native_batch_norm_legit"
           " _upsample_bicubic2d_aa _upsample_bilinear2d_aa acos acosh alias_copy amax amin any arange"
           " argmax argmin asin asinh atan atan2 atanh bitwise_and bitwise_left_shift bitwise_not"
           " bitwise_or bitwise_right_shift bitwise_xor bucketize cosh cummin cumsum detach_copy eq erf"
           " expand_copy expm1 flip floor_divide fmod full ge glu gt index_put isinf isnan le"
           " lift_fresh_copy log10 log1p log2 logical_and logical_not logical_or logical_xor logit lt"
           " masked_fill masked_scatter masked_select max min native_dropout native_group_norm"
           " native_layer_norm ne nonzero ones pixel_shuffle pixel_unshuffle pow prod rand randn"
           " reciprocal reflection_pad1d reflection_pad2d reflection_pad3d remainder repeat"
           " repeat_interleave replication_pad1d replication_pad2d replication_pad3d roll round rsub"
           " scalar_tensor scatter scatter_add select_scatter sign sinh slice_scatter split_copy"
           " split_with_sizes_copy squeeze_copy stack sum t_copy tan topk transpose_copy tril trunc"
           " unbind_copy unsqueeze_copy upsample_nearest2d var var_mean view_as_real_copy view_copy"
           " where zeros copy_ relu_ ", {ETF_FORMULA_WHOLE}},
    {ATEN, " sym_size sym_numel _local_scalar_dense empty ", {ETF_FORMULA_NO_DATA}},
    {ATEN, " slice_copy ", {ETF_FORMULA_PART, true}},
    {ATEN, " select_copy narrow_copy diagonal_copy as_strided_copy unfold_copy index index_select"
           " gather ", {ETF_FORMULA_PART}},
    {ATEN, " full_like fill copy ", {ETF_FORMULA_SKIPS_FIRST}},
    {ATEN, " embedding ", {ETF_FORMULA_LOOKUP}},
    {ATEN, " index_put_ ", {ETF_FORMULA_UPDATE}},
    {ATEN, " _to_copy clone ", {ETF_FORMULA_CONVERT}},
    {"dim_order_ops::", " _to_dim_order_copy _clone_dim_order ", {ETF_FORMULA_CONVERT}},
    {"dim_order_ops::", " _empty_dim_order ", {ETF_FORMULA_NO_DATA}},
    {"executorch_prim::", " et_view add sub mul floordiv truediv mod neg eq ne gt lt ge le ceil round"
                          " trunc sym_float sym_max sym_min ", {ETF_FORMULA_NO_DATA}},
    {QUANTIZED, " quantize_per_tensor quantize_per_channel quantize_per_token dequantize_per_tensor"
                " dequantize_per_channel dequantize_per_token choose_qparams"
                " choose_qparams_per_token_asymmetric ", {ETF_FORMULA_QUANTIZE, true}},
    {QUANTIZED, " add ", {ETF_FORMULA_WHOLE}},
    {QUANTIZED, " embedding_byte embedding_2bit embedding_4bit ", {ETF_FORMULA_LOOKUP}},
    {QUANTIZED, " mixed_mm mixed_linear ", {ETF_FORMULA_PRODUCT, false, 0, 1}},
    {"torchao::", " _linear_8bit_act_1bit_weight _linear_8bit_act_2bit_weight"
                  " _linear_8bit_act_3bit_weight _linear_8bit_act_4bit_weight"
                  " _linear_8bit_act_5bit_weight _linear_8bit_act_6bit_weight"
                  " _linear_8bit_act_7bit_weight _linear_8bit_act_8bit_weight ",
     {ETF_FORMULA_PRODUCT, false, 0, 1}},
    {"llama::", " custom_sdpa ", {ETF_FORMULA_ATTENTION, false, 0, 1, 3, 4}},
    {"llama::", " custom_quantized_sdpa ", {ETF_FORMULA_ATTENTION, false, 0, 1, 3, 4, 14}},
    {"llama::", " sdpa_with_kv_cache ", {ETF_FORMULA_ATTENTION, false, 0, 3, 5, 7}},
    {"llama::", " update_cache update_cache_with_indices ", {ETF_FORMULA_UPDATE}},
    {CORTEX_M, " quantize_per_tensor dequantize_per_tensor ", {ETF_FORMULA_QUANTIZE}},
    {CORTEX_M, " transpose ", {ETF_FORMULA_LAYOUT}},
    {CORTEX_M, " quantized_add quantized_mul quantized_div quantized_activation minimum maximum softmax"
               " pad quantized_avg_pool2d quantized_avg_pool2d_nhwc quantized_max_pool2d"
               " quantized_max_pool2d_nhwc ", {ETF_FORMULA_WHOLE}},
    {CORTEX_M, " quantized_linear ", {ETF_FORMULA_PRODUCT, false, 0, 1}},
    {CORTEX_M, " quantized_batch_matmul ", {ETF_FORMULA_PRODUCT, false, 0, 2}},
    {CORTEX_M, " quantized_conv2d quantized_conv2d_nhwc quantized_depthwise_conv2d"
               " quantized_depthwise_conv2d_nhwc ", {ETF_FORMULA_CONVOLUTION, false, 0, 1}},
    {CORTEX_M, " quantized_transpose_conv2d quantized_transpose_conv2d_nhwc ",
     {ETF_FORMULA_TRANSPOSED_CONVOLUTION, false, 0, 1}}};
// clang-format on

etf_kernel_formula etf_kernel_formula_of(etf_text name) {
  char word[64];
  for (size_t i = 0; name.size_bytes < sizeof word - 2 && i < ETF_COUNT_OF(families); i++) {
    if (!etf_text_starts_with(name, families[i].prefix))
      continue;
    const etf_text own = etf_text_from(name, strlen(families[i].prefix));
    snprintf(word, sizeof word, " %.*s ", ETF_SHOW(own));
    if (strcspn(word + 1, " ") == own.size_bytes && strstr(families[i].names, word))
      return families[i].formula;
  }
  return (etf_kernel_formula){ETF_FORMULA_NONE};
}
