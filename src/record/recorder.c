// A recorder's life, and the boundary between two blocks, where all slow work is done.
#include "record/log.h"
#include "record/names.h"
#include "record/view.h"

// The dump of a log is at most about three times its size, plus its fixed tables and footer.
enum { DUMP_FIXED_BYTES = 256, LOG_SHARE = 4 };

static uint8_t *carve_log(etf_recorder *recorder, const etf_config *config, uint32_t *size_bytes) {
  size_t skipped = (0 - (uintptr_t)config->memory) % 8;
  size_t fixed = skipped + (config->reserve_dump_room ? DUMP_FIXED_BYTES : 0);
  size_t size = config->size_bytes > fixed ? config->size_bytes - fixed : 0;
  if (config->reserve_dump_room)
    size = (size + 2 * sizeof(etf_log_header)) / LOG_SHARE;
  *size_bytes = (uint32_t)ETF_MIN(size, ETF_MAX_LOG_BYTES) / 8 * 8;
  return recorder->dump_room = (uint8_t *)config->memory + skipped;
}

etf_status etf_log_init(etf_recorder *recorder, const etf_config *config, uint32_t writable) {
  etf_zero(recorder, sizeof *recorder);
  recorder->fast_token = ETF_SEAL_NONE;
  if (!config || !config->memory || !config->clock || config->clock_bits > 64)
    return recorder->status = ETF_ERROR_ARGUMENT;
  uint32_t size_bytes;
  etf_log_header *log = (etf_log_header *)carve_log(recorder, config, &size_bytes);
  uint32_t begin =
      sizeof *log + (config->track_open_spans ? sizeof(etf_open_span[ETF_MAX_OPEN_SPANS]) : 0);
  if (size_bytes < begin + ETF_MIN_MEMORY_BYTES - 8 - sizeof *log)
    return recorder->status = ETF_ERROR_FULL;
  recorder->dump_room += size_bytes;
  if (config->reserve_dump_room)
    recorder->dump_room_bytes =
        config->size_bytes - (size_t)(recorder->dump_room - (uint8_t *)config->memory);

  etf_zero(log, begin);
  log->version = ETF_LOG_VERSION;
  log->size_bytes = recorder->records_end = size_bytes;
  log->records_begin = log->ring_begin = log->tail = log->cursor = begin;
  log->facts.tick_hz = config->tick_hz;
  log->facts.clock_bits = config->clock_bits;
  recorder->log = log;
  recorder->clock = config->clock;
  for (uint32_t bit = 0; bit < config->clock_bits; bit++)
    recorder->clock_mask = recorder->clock_mask * 2 + 1;
  recorder->constant_begin = (uintptr_t)config->constant_begin;
  recorder->constant_end = (uintptr_t)config->constant_end;
  recorder->track_open_spans = config->track_open_spans;
  recorder->identity = recorder->token = (uint32_t)(uintptr_t)recorder * UINT32_C(0x9e3779b4);
  recorder->chain = ETF_NO_CHAIN;
  recorder->bundled_input_index = -1;
  recorder->run_state = ETF_DETAIL_NO_RUN;
  recorder->sampled = recorder->operators = true;
#if ETF_HOSTED
  recorder->host.writable = writable;
#endif
  (void)writable;
  etf_log_new_token(recorder);
  etf_names_intern(recorder, ETF_LOST_NAME);
  recorder->registered_bytes = log->names_bytes;
  ETF_PUBLISH();
  log->magic = ETF_LOG_MAGIC;
  return ETF_OK;
}

etf_status etf_recorder_init(etf_recorder *recorder, const etf_config *config) {
  return etf_log_init(recorder, config, UINT32_MAX);
}

void etf_log_close_block(etf_recorder *recorder) {
  etf_log_settle(recorder);
#if ETF_HOSTED
  if (recorder->hooks)
    recorder->hooks->close_block(recorder);
#endif
  if (recorder->retention)
    recorder->retention->apply(recorder, recorder->log);
  recorder->block = NULL;
  recorder->block_serial++;
  recorder->run_state = ETF_DETAIL_MUTED;
  recorder->sampled = recorder->operators = false;
  recorder->log->facts.open_span_count = 0;
  etf_log_refresh(recorder);
}

void etf_recorder_reset(etf_recorder *recorder) {
  etf_log_header *log = recorder->log;
  if (!log)
    return;
  etf_log_close_block(recorder);
  recorder->run_state = ETF_DETAIL_NO_RUN;
  recorder->sampled = recorder->operators = true;
  recorder->run_index = 0;
#if ETF_HOSTED
  // A drain loses nothing, so its runs and losses go to disk rather than away.
  if (recorder->hooks && recorder->hooks->drain) {
    if (recorder->hooks->drain(recorder))
      etf_names_trim(recorder);
    etf_log_refresh(recorder);
    return;
  }
#endif
  // In this order, a log that is cut off at any point is valid.
  log->wrap_at = log->tail;
  ETF_PUBLISH();
  log->ring_begin = log->cursor = log->records_begin;
  ETF_PUBLISH();
  log->tail = log->records_begin;
  ETF_PUBLISH();
  log->facts.block_count = log->pinned_blocks = log->run_count = log->has_values = 0;
  etf_zero(&log->facts.losses, sizeof log->facts.losses);
  recorder->has_tensors = false;
  recorder->status = ETF_OK;
  etf_names_trim(recorder);
}

// Whether the block is recorded at all; and if so, in what detail.
static bool choose_detail(etf_recorder *recorder, bool is_run) {
  etf_copy(&recorder->now, &recorder->next, sizeof recorder->now);
  if (recorder->now.off)
    return false;
  if (is_run && recorder->skip_runs) {
    recorder->skip_runs--;
    return false;
  }
  recorder->sampled = !is_run || recorder->sample_phase == 0;
  recorder->operators = recorder->sampled && !recorder->now.method_only;
  if (is_run) {
    recorder->run_index++;
    if (++recorder->sample_phase >= recorder->profile_every)
      recorder->sample_phase = 0;
  }
  return true;
}

etf_status etf_block_begin(etf_recorder *recorder, const char *name, etf_block_kind kind) {
  etf_log_header *log = recorder->log;
  if (!log)
    return recorder->status;
  bool is_run = kind != ETF_BLOCK_SETUP;
  etf_log_close_block(recorder);
  etf_set_instruction(recorder, ETF_NO_CHAIN, 0);
  if (!choose_detail(recorder, is_run))
    return ETF_SKIPPED;

  etf_block_record block;
  etf_zero(&block, sizeof block);
  block.head = ETF_HEAD(ETF_RECORD_BLOCK | (is_run ? 0 : ETF_HEAD_SETUP), sizeof block);
  block.bundled_input_index = recorder->bundled_input_index;
#if ETF_HOSTED
  if (recorder->hooks)
    recorder->hooks->prepare_block(recorder, &block);
#endif
  block.base = recorder->base;
  bool labelled = is_run && recorder->label;
  block.name = labelled ? recorder->label : etf_names_intern(recorder, name);
  recorder->run_state = ETF_DETAIL_DROPPING;
  if (!etf_log_make_room(recorder, sizeof block))
    return etf_log_lose(recorder, ETF_LOSS(dropped_runs), ETF_ERROR_FULL);

  recorder->block = (etf_block_record *)recorder->cursor;
  etf_copy(recorder->block, &block, sizeof block);
  ETF_PUBLISH();
  log->cursor += sizeof block;
  log->facts.block_count++;
  log->run_count += is_run;
  recorder->run_state = ETF_DETAIL_RECORDING;
  etf_log_refresh(recorder);
  return name || labelled ? ETF_OK : ETF_ERROR_ARGUMENT;
}

etf_status etf_run_begin(etf_recorder *recorder, const char *name) {
  etf_status status = etf_block_begin(recorder, name, ETF_BLOCK_RUN);
  etf_span span = etf_span_begin_always(recorder, ETF_RUN_SPAN_NAME, ETF_NO_CHAIN, 0);
  recorder->run_start = span.start;
  recorder->run_name = span.name;
  recorder->run_seal = span.seal;
  return status;
}

etf_status etf_run_end(etf_recorder *recorder) {
  etf_span span = {recorder->run_start, recorder->run_name, recorder->run_seal, ETF_NO_CHAIN, 0};
  recorder->run_seal = span.name;
  etf_set_instruction(recorder, ETF_NO_CHAIN, 0);
  return etf_span_end(recorder, span);
}

etf_status etf_recorder_status(const etf_recorder *recorder) {
  return recorder->status;
}

etf_losses etf_recorder_losses(etf_recorder *recorder) {
  etf_view view;
  etf_losses losses;
  etf_zero(&losses, sizeof losses);
  if (etf_view_take(recorder, &view) == ETF_OK)
    etf_copy(&losses, &view.header.facts.losses, sizeof losses);
  return losses;
}

size_t etf_recorder_block_count(etf_recorder *recorder) {
  etf_view view;
  return etf_view_take(recorder, &view) == ETF_OK ? view.header.facts.block_count : 0;
}
