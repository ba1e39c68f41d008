// aten_mode DUMP TENSORS: records at::Tensor values, with USE_ATEN_LIB.
#include <etfast/executorch.hpp>

#include <ATen/ops/arange.h>
#include <executorch/runtime/platform/runtime.h>

int main(int count, char **words) {
  executorch::runtime::runtime_init();
  etfast::DeferredETDumpGen tracer;
  etf_file_sink sink;
  if (count != 3 || etf_file_sink_open(&sink, words[2]) != ETF_OK)
    return 2;
  etf_set_sink(tracer.recorder(), &sink.sink);
  const at::Tensor matrix = at::arange(12, at::kFloat).reshape({3, 4});
  const at::Tensor list[] = {matrix.select(1, 2), matrix.select(0, 1).expand({2, 4})};
  tracer.create_event_block("Execute");
  const auto entry = tracer.start_profiling("Method::execute");
  const bool logged = tracer.log_evalue(matrix.t().to(at::kBFloat16)).ok() &&
                      tracer.log_intermediate_output_delegate("views", -1, {list, 2}).ok() &&
                      !tracer.log_intermediate_output_delegate("undefined", -1, at::Tensor()).ok();
  tracer.end_profiling(entry);
  return !logged || etf_write_file(tracer.recorder(), words[1]) != ETF_OK ||
         etf_file_sink_close(&sink) != ETF_OK;
}
