// A recorder's life, and the boundary between two blocks, where all slow work is done.
#include "record/log.h"
#include "record/names.h"
#include "record/run_tag.h"
#include "record/view.h"

#if ETF_HAS_CYCLE_COUNTER
// A caller that gives the counter as an expression needs the name without the address.
#ifdef etf_read_cycles
uint64_t etf_read_cycles(void) __attribute__((alias("etf_read_cycles")));
#undef etf_read_cycles
uint64_t etf_read_cycles(void);
#endif
uint64_t etf_read_cycles(void) {
  return (uint32_t)(ETF_CYCLE_COUNTER);
}
#endif

etf_status etf_recorder_init(etf_recorder *recorder, const etf_config *config) {
  etf_zero(recorder, sizeof *recorder);
#if ETF_HAS_OS
  recorder->fast_token = UINT32_C(0x7f4a7c17); // No span's: a token has its top bit.
  etf_detail_aim_entries(recorder);
#endif
  if (!config || !config->memory || !config->clock)
    return recorder->status = ETF_ERROR_ARGUMENT;
  if (config->size_bytes < ETF_MIN_MEMORY_BYTES)
    return recorder->status = ETF_ERROR_FULL;
  size_t skipped = (0 - (uintptr_t)config->memory) % 8;
  uint32_t size_bytes =
      (uint32_t)ETF_MIN((config->size_bytes - skipped) / 8 * 8, ETF_MAX_LOG_BYTES);
  etf_log_header *log = (etf_log_header *)((uint8_t *)config->memory + skipped);
  etf_zero(log, sizeof *log);
  log->version = ETF_LOG_VERSION;
  log->size_bytes = recorder->records_end = size_bytes;
  log->records_begin = log->ring_begin = log->tail = log->cursor = sizeof *log;
  log->facts.tick_hz = config->tick_hz;
  uint32_t clock_bits = config->clock_bits;
#if ETF_HAS_CYCLE_COUNTER
  recorder->counter = config->clock == etf_read_cycles;
  clock_bits = recorder->counter ? 32 : clock_bits;
#endif
  log->facts.clock_bits = clock_bits;
  recorder->log = log;
  recorder->clock = config->clock;
  // A loop is less code than a 64-bit shift.
  uint64_t lacks = 0;
  for (uint32_t bit = clock_bits; bit % 64; bit++)
    lacks = lacks >> 1 | UINT64_C(1) << 63;
  recorder->clock_lacks = lacks;
  recorder->token = (uint32_t)(uintptr_t)recorder * 4 | ETF_TOKEN_TOP_BIT;
  recorder->bundled_input_index = -1;
  recorder->run_state = ETF_DETAIL_NO_RUN;
  recorder->sampled = recorder->operators = true;
#if ETF_HAS_OS
  recorder->host.touched = UINT32_MAX;
#endif
  etf_names_intern(recorder, ETF_LOST_NAME);

  ETF_PUBLISH();
  log->magic = ETF_LOG_MAGIC;
  return ETF_OK;
}

// A dump is at most about three times the size of its log.
etf_status etf_reserve_dump_room(etf_recorder *recorder) {
  const etf_log_header *log = recorder->log;
  if (!etf_log_is_fresh(recorder) || log->records_begin != sizeof *log || recorder->dump_room)
    return ETF_ERROR_ARGUMENT;
#if ETF_HAS_OS
  if (recorder->host.mapping_bytes)
    return ETF_ERROR_ARGUMENT;
#endif
  uint32_t whole_bytes = log->size_bytes, log_bytes = whole_bytes / 4 / 8 * 8;
  if (log_bytes < ETF_MIN_MEMORY_BYTES - 8)
    return recorder->status = ETF_ERROR_FULL;
  recorder->dump_room = (uint8_t *)log + log_bytes;
  recorder->dump_room_bytes = whole_bytes - log_bytes;
  etf_copy(recorder->dump_room - log->names_bytes,
           (const uint8_t *)log + whole_bytes - log->names_bytes, log->names_bytes);
  recorder->log->size_bytes = recorder->records_end = log_bytes;
  return ETF_OK;
}

void etf_log_close_block(etf_recorder *recorder) {
  etf_log_settle(recorder);
#if ETF_HAS_OS
  if (recorder->hooks)
    recorder->hooks->close_block(recorder);
  if (recorder->sampler.is_weighing)
    recorder->sampler.budget->weigh_run(recorder);
#endif
  if (recorder->retention)
    recorder->retention->apply(recorder, recorder->log);
#if ETF_HAS_OS
  recorder->host.last_report_end = NULL;
  recorder->watches_call = false;
#endif
  recorder->block = NULL;
  recorder->block_serial++;
  recorder->run_state = ETF_DETAIL_DROPPING;
  recorder->log->facts.open_span_count = 0;
}

void etf_recorder_reset(etf_recorder *recorder) {
  etf_log_header *log = recorder->log;
  if (!log)
    return;
  etf_log_close_block(recorder);
  etf_log_await_block(recorder);

#if ETF_HAS_OS
  // A drain loses nothing, so its runs and losses go to disk rather than away.
  if (recorder->hooks && recorder->hooks->drain) {
    if (recorder->hooks->drain(recorder))
      etf_names_trim(recorder);
    etf_log_refresh(recorder);
    return;
  }
#endif
  // In this order, a log that is cut off at any point is valid.
  volatile etf_log_header *stored = log;
  stored->tail = log->cursor;
  stored->wrap_at = log->cursor;
  stored->ring_begin = log->records_begin;
  stored->cursor = log->records_begin;
  stored->tail = log->records_begin;
  ETF_PUBLISH();
  recorder->names_floor = 0;
  log->facts.block_count = log->pinned_blocks = log->run_count = log->has_values = 0;
  etf_zero(&log->facts.losses, sizeof log->facts.losses);
  recorder->has_tensors = false;
  recorder->status = ETF_OK;
  etf_names_trim(recorder);
}

// As a run begins, the tree of names has left the CPU's caches, and a walk down it is slow.
ETF_INLINE uint32_t block_name(etf_recorder *recorder, const char *text) {
  return ETF_HAS_OS && text ? etf_detail_name(recorder, text) : etf_names_intern(recorder, text);
}

etf_status etf_block_begin(etf_recorder *recorder, const char *name, etf_block_kind kind) {
  etf_log_header *log = recorder->log;
  if (!log)
    return ETF_ERROR_ARGUMENT;
  bool is_run = kind != ETF_BLOCK_SETUP;
  etf_log_close_block(recorder);
  etf_set_instruction(recorder, ETF_NO_CHAIN, 0);
  if (recorder->choose_detail && !recorder->choose_detail(recorder, name, is_run))
    return ETF_SKIPPED;

#if ETF_HAS_OS
  etf_block_mapping mapping = {0, 0};
  if (recorder->hooks)
    mapping = recorder->hooks->prepare_block(recorder);
#endif
  uint32_t name_id = is_run && recorder->label ? recorder->label : block_name(recorder, name);
  if (!etf_log_make_room(recorder, sizeof(etf_block_record)))
    return etf_log_lose(recorder, ETF_LOSS(dropped_runs), ETF_ERROR_FULL);

  etf_block_record *block = recorder->block = (etf_block_record *)recorder->cursor;
  etf_zero(block, sizeof *block);
  block->head = ETF_HEAD(ETF_RECORD_BLOCK | (is_run ? 0 : ETF_HEAD_SETUP), sizeof *block);
  block->name = name_id;
  block->bundled_input_index = recorder->bundled_input_index;
  block->base = recorder->base;
#if ETF_HAS_OS
  log = recorder->log;
  block->origin_ticks = mapping.origin_ticks;
  block->scale = mapping.scale;
#endif
  ETF_PUBLISH();
  log->cursor += sizeof *block;
  log->facts.block_count++;
  log->run_count += is_run;
  recorder->run_state = ETF_DETAIL_RECORDING;
  etf_log_refresh(recorder);
#if ETF_HAS_OS
  if (is_run && recorder->host.run_tag_bytes)
    etf_log_add_run_tag(recorder);
  if (is_run && name && recorder->operators && recorder->hooks)
    recorder->hooks->begin_detailed_run(recorder, name);
#endif
  return name ? ETF_OK : ETF_ERROR_ARGUMENT;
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

void etf_recorder_losses(etf_recorder *recorder, etf_losses *losses) {
  etf_view view;
  etf_zero(losses, sizeof *losses);
  if (etf_view_take(recorder, &view) == ETF_OK)
    etf_copy(losses, &view.header.facts.losses, sizeof *losses);
}

size_t etf_recorder_block_count(etf_recorder *recorder) {
  etf_view view;
  return etf_view_take(recorder, &view) == ETF_OK ? view.header.facts.block_count : 0;
}
