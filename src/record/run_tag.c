// The tag is made ready beforehand, since sampling needs it before the block begins.
#include "record/run_tag.h"

#include "format/tags.h"
#include "record/hash.h"
#include "record/tagged.h"

#include <etfast/control.h>

#if ETF_HAS_OS

enum { MAX_WORDS = 64, MAX_NAME_BYTES = 255 };
_Static_assert(sizeof(etf_run_tag) + sizeof(uint32_t[MAX_WORDS]) + MAX_NAME_BYTES <=
                   sizeof((etf_detail_host *)0)->run_tag,
               "the tag fits");

static char *name_in(etf_run_tag *tag) {
  return (char *)((uint32_t *)(tag + 1) + tag->word_count);
}

etf_status etf_set_method(etf_recorder *recorder, const char *name) {
  etf_detail_host *host = &recorder->host;
  size_t length = 0;
  while (name && length <= MAX_NAME_BYTES && name[length])
    length++;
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

void etf_log_add_run_tag(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  etf_run_tag *tag = (etf_run_tag *)host->run_tag;
  etf_copy(name_in(tag), host->method_name, tag->name_bytes);
  tag->flags = (tag->flags & (ETF_RUN_HAS_SHAPES | ETF_RUN_HAS_MORE_SHAPES)) | host->run_flags;
  tag->flags |= host->detaches && !recorder->sampled ? ETF_RUN_UNTRACED : 0;
  etf_log_add_tagged(recorder, ETF_TAG_RUN, tag, host->run_tag_bytes);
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
