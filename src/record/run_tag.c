// The tag is made ready beforehand, since sampling needs it before the block begins.
#include "record/run_tag.h"

#include "format/tags.h"
#include "record/hash.h"
#include "record/tagged.h"

#include <etfast/control.h>

#if ETF_HAS_OS

enum { MAX_WORDS = 64, MAX_NAME_BYTES = 255 };
_Static_assert(sizeof(etf_run_tag) + sizeof(uint32_t[MAX_WORDS]) + sizeof(uint64_t) +
                       sizeof(char[2][MAX_NAME_BYTES]) <=
                   sizeof((etf_detail_host *)0)->run_tag,
               "the tag fits");

static char *name_in(etf_run_tag *tag) {
  return (char *)((uint32_t *)(tag + 1) + tag->word_count);
}

// It stops counting where a name is too long.
static size_t length_of(const char *name) {
  size_t length = 0;
  while (name && length <= MAX_NAME_BYTES && name[length])
    length++;
  return length;
}

etf_status etf_identify_model(etf_recorder *recorder, const char *name, uint64_t id) {
  etf_detail_host *host = &recorder->host;
  const size_t length = length_of(name);
  host->model_hash = 0;
  if (length > MAX_NAME_BYTES)
    return ETF_ERROR_ARGUMENT;
  if (!length && !id)
    return ETF_OK;
  if (length)
    etf_copy(host->model_name, name, length);
  host->model_name_bytes = (uint8_t)length;
  host->model_id = id;
  host->model_hash = etf_hash(name, length, id) | 1;
  return ETF_OK;
}

etf_status etf_set_model(etf_recorder *recorder, const char *name) {
  return etf_identify_model(recorder, name, 0);
}

etf_status etf_set_method(etf_recorder *recorder, const char *name) {
  etf_detail_host *host = &recorder->host;
  const size_t length = length_of(name);
  host->run_tag_bytes = host->token_count = 0;
  if (!name || length > MAX_NAME_BYTES)
    return name ? ETF_ERROR_ARGUMENT : ETF_OK;
  etf_run_tag *tag = (etf_run_tag *)host->run_tag;
  *tag = (etf_run_tag){.name_bytes = (uint8_t)length};
  etf_copy(host->method_name, name, length);
  host->method_hash = etf_hash(name, length, 0);
  host->shapes_hash = 0;
  host->run_tag_bytes = (uint32_t)(sizeof *tag + length);
  return ETF_OK;
}

etf_status etf_add_input_shape(etf_recorder *recorder, const int32_t *sizes, size_t rank) {
  etf_detail_host *host = &recorder->host;
  if (!host->run_tag_bytes || (rank && !sizes) || rank > ETF_MAX_RANK)
    return ETF_ERROR_ARGUMENT;
  etf_run_tag *tag = (etf_run_tag *)host->run_tag;
  // FNV-1a by words. It is stored, so it stays.
  uint32_t hash = (host->shapes_hash ^ (uint32_t)~rank) * UINT32_C(16777619);
  for (size_t i = 0; i < rank; i++)
    hash = (hash ^ (uint32_t)sizes[i]) * UINT32_C(16777619);
  tag->shapes_hash = host->shapes_hash = hash;
  tag->flags |= ETF_RUN_HAS_SHAPES;
  if (tag->word_count + 1 + rank > MAX_WORDS)
    tag->flags |= ETF_RUN_HAS_MORE_SHAPES;
  if (tag->flags & ETF_RUN_HAS_MORE_SHAPES)
    return ETF_OK;
  uint32_t *words = (uint32_t *)(tag + 1) + tag->word_count;
  words[0] = (uint32_t)rank;
  for (size_t i = 0; i < rank; i++)
    words[1 + i] = (uint32_t)sizes[i];
  tag->word_count += (uint8_t)(1 + rank);
  host->run_tag_bytes += (uint32_t)(sizeof *words * (1 + rank));
  return ETF_OK;
}

etf_status etf_set_tokens(etf_recorder *recorder, uint32_t position, uint32_t count) {
  if (!recorder->host.run_tag_bytes || !count)
    return ETF_ERROR_ARGUMENT;
  recorder->host.token_position = position;
  recorder->host.token_count = count;
  return ETF_OK;
}

// Returns the bytes that it adds to the tag.
static uint32_t append_model(const etf_detail_host *host, etf_run_tag *tag) {
  tag->model_name_bytes = host->model_hash ? host->model_name_bytes : 0;
  if (!host->model_hash)
    return 0;
  char *end = name_in(tag) + tag->name_bytes;
  etf_copy(end, &host->model_id, sizeof host->model_id);
  etf_copy(end + sizeof host->model_id, host->model_name, tag->model_name_bytes);
  tag->flags |= ETF_RUN_HAS_MODEL;
  return (uint32_t)sizeof host->model_id + tag->model_name_bytes;
}

void etf_set_token_phase(etf_recorder *recorder, uint8_t phase) {
  recorder->host.token_phase = phase;
}

void etf_log_add_run_tag(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  etf_run_tag *tag = (etf_run_tag *)host->run_tag;
  etf_copy(name_in(tag), host->method_name, tag->name_bytes);
  tag->flags = (tag->flags & (ETF_RUN_HAS_SHAPES | ETF_RUN_HAS_MORE_SHAPES)) | host->run_flags;
  tag->flags |= host->detaches && !recorder->sampled ? ETF_RUN_UNTRACED : 0;
  etf_log_add_tagged(recorder, ETF_TAG_RUN, tag, host->run_tag_bytes + append_model(host, tag));
  const etf_tokens_tag tokens = {host->token_position, host->token_count, host->token_phase};
  if (tokens.count)
    etf_log_add_tagged(recorder, ETF_TAG_TOKENS, &tokens, sizeof tokens);
}

void etf_detail_delegate_reports(etf_recorder *recorder) {
  // A clock of the caller's may count its readings.
  if (!recorder->operators || !recorder->counter || recorder->run_state != ETF_DETAIL_RECORDING)
    return;
  const uint64_t now = recorder->clock();
  etf_log_add_tagged(recorder, ETF_TAG_DELEGATE_REPORT, &now, sizeof now);
}

#endif
