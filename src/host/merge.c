// Several threads' recorders as one dump.
#include <etfast/host.h>

#include "write/dump.h"

#include <stdlib.h>

enum { MAX_RECORDERS = 65536, TENSOR_ALIGNMENT = 64 };

typedef struct counted_stream {
  const etf_stream *to;
  uint64_t size_bytes;
} counted_stream;

static etf_status write_counted(void *context, const void *data, size_t size_bytes) {
  counted_stream *stream = context;
  stream->size_bytes += size_bytes;
  return size_bytes ? stream->to->write(stream->to->context, data, size_bytes) : ETF_OK;
}

// The first recorder with tensors in this one's sink.
static size_t first_user(etf_recorder *const *recorders, size_t index) {
  size_t first = 0;
  while (!recorders[first]->has_tensors || recorders[first]->sink != recorders[index]->sink)
    first++;
  return first;
}

static etf_status check_sinks(etf_recorder *const *recorders, size_t count, bool joining) {
  size_t sinks = 0;
  for (size_t i = 0; i < count; i++) {
    if (!recorders[i]->has_tensors || first_user(recorders, i) != i)
      continue;
    if (joining ? !recorders[i]->sink || !recorders[i]->sink->read : ++sinks > 1)
      return ETF_ERROR_ARGUMENT;
  }
  return ETF_OK;
}

static etf_status join_tensors(etf_recorder *const *recorders, etf_view *views, size_t count,
                               const etf_stream *tensors) {
  static const uint8_t zeros[TENSOR_ALIGNMENT];
  counted_stream joined = {tensors, 0};
  const etf_stream stream = {write_counted, &joined};
  etf_status status = ETF_OK;
  for (size_t i = 0; i < count && status == ETF_OK; i++) {
    if (!recorders[i]->has_tensors)
      continue;
    size_t first = first_user(recorders, i);
    if (first != i) {
      views[i].tensor_base = views[first].tensor_base;
      continue;
    }
    status = write_counted(&joined, zeros, (size_t)((0 - joined.size_bytes) % TENSOR_ALIGNMENT));
    views[i].tensor_base = joined.size_bytes;
    if (status == ETF_OK)
      status = recorders[i]->sink->read(recorders[i]->sink, &stream);
  }
  return status;
}

static etf_status take_views(etf_recorder *const *recorders, etf_view *views, size_t count) {
  const etf_recorder *reference = NULL;
  for (size_t i = 0; i < count; i++) {
    etf_status status = recorders[i] ? etf_view_take(recorders[i], &views[i]) : ETF_ERROR_ARGUMENT;
    if (status != ETF_OK)
      return status;
    if (!views[i].header.facts.block_count)
      continue;
    if (!reference)
      reference = recorders[i];
    if (recorders[i]->clock != reference->clock ||
        views[i].header.facts.tick_hz != reference->log->facts.tick_hz)
      return ETF_ERROR_ARGUMENT;
  }
  return ETF_OK;
}

etf_status etf_write_merged(etf_recorder *const *recorders, size_t count, const etf_stream *dump,
                            const etf_stream *tensors) {
  if (!recorders || !count || count > MAX_RECORDERS || (tensors && !tensors->write))
    return ETF_ERROR_ARGUMENT;
  etf_view *views = calloc(count, sizeof *views);
  if (!views)
    return ETF_ERROR_MEMORY;
  etf_dump_plan plan;
  etf_status status = take_views(recorders, views, count);
  if (status == ETF_OK)
    status = check_sinks(recorders, count, tensors != NULL);
  if (status == ETF_OK)
    status = etf_dump_lay_out(&plan, views, count);
  if (status == ETF_OK && tensors)
    status = join_tensors(recorders, views, count, tensors);
  if (status == ETF_OK)
    status = etf_dump_to_stream(&plan, dump);
  free(views);
  return status;
}
