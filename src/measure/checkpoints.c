// Finished records never change, so each checkpoint has only the header, the new ones and the
// names.
#include "measure/checkpoints.h"

#include "device/protocol.h"
#include "format/log.h"
#include "os/system.h"

#include <etfast/writer.h>

#include <stdlib.h>

enum { PERIOD_NS = 500000000 };

static struct {
  etf_recorder *recorder;
  etf_channel agent;
  bool only_grows, has_runs;
  uint64_t due_ns;
  uint32_t sent_cursor;
  etf_checkpoint current;
  size_t written_bytes;
} state;

void etf_checkpoints_begin(etf_recorder *recorder, bool only_grows) {
  const char *descriptor = getenv(ETF_CHECKPOINTS_VARIABLE);
  state.recorder = descriptor ? recorder : NULL;
  state.agent.to = descriptor ? (int)strtol(descriptor, NULL, 10) : -1;
  state.only_grows = only_grows;
  state.due_ns = etf_monotonic_ns() + PERIOD_NS;
}

static bool send_head(const etf_log_header *header) {
  const bool knows_some = state.only_grows && state.sent_cursor > header->ring_begin;
  state.current = (etf_checkpoint){header->size_bytes, knows_some ? header->ring_begin : 0,
                                   knows_some ? state.sent_cursor : 0};
  state.sent_cursor = header->cursor;
  return etf_channel_write(&state.agent, &state.current, sizeof state.current);
}

// The log's header comes first, and by itself.
static etf_status send_unknown_part(void *context, const void *data, size_t size_bytes) {
  (void)context;
  const size_t begin = state.written_bytes, end = state.written_bytes += size_bytes;
  bool is_sent = begin || send_head(data);
  const size_t before = ETF_MIN(end, ETF_MAX(begin, state.current.known_begin)) - begin;
  const size_t after = end - ETF_MAX(begin, ETF_MIN(end, state.current.known_end));
  is_sent = is_sent && etf_channel_write(&state.agent, data, before) &&
            etf_channel_write(&state.agent, (const char *)data + size_bytes - after, after);
  return is_sent ? ETF_OK : ETF_ERROR_IO;
}

void etf_checkpoint_now(void) {
  state.written_bytes = 0;
  if (state.recorder && state.has_runs)
    etf_write_log(state.recorder, &(etf_stream){.write = send_unknown_part});
}

void etf_checkpoint_if_due(void) {
  state.has_runs = state.recorder != NULL;
  if (!state.recorder || etf_monotonic_ns() < state.due_ns)
    return;
  etf_checkpoint_now();
  state.due_ns = etf_monotonic_ns() + PERIOD_NS;
}
