// Uses what a typical firmware does, so that `make size` can see what the linker keeps.
#include <etfast/etfast.h>

void probe(etf_recorder *recorder, const etf_config *config, const etf_stream *stream);

void probe(etf_recorder *recorder, const etf_config *config, const etf_stream *stream) {
  etf_recorder_init(recorder, config);
  etf_run_begin(recorder, "Execute");
  etf_span span = etf_span_begin(recorder, "conv2d");
  etf_delegate_end(recorder, etf_delegate_begin(recorder, "npu", ETF_NO_ID), NULL, 0);
  etf_delegate_log(recorder, NULL, 1, 0, 100, NULL, 0);
  etf_span_end(recorder, span);
  etf_run_end(recorder);
#ifdef WITH_WRITER
  etf_write_etdump(recorder, stream);
#endif
  (void)stream;
}
