// A member's file holds logs back to back, and each becomes one batch of the drain.
#include "launch/log_stream.h"

#include "os/memory.h"
#include "read/finders.h"
#include "read/headers.h"
#include "record/tagged.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// False if no whole log starts there.
static bool read_header(const etf_input *file, size_t at, etf_log_header *header) {
  if (at > file->size_bytes || file->size_bytes - at < sizeof *header)
    return false;
  memcpy(header, file->data + at, sizeof *header);
  return header->magic == ETF_LOG_MAGIC && etf_log_header_is_sound(header) &&
         header->size_bytes <= file->size_bytes - at;
}

static size_t next_log_at(size_t at, const etf_log_header *header) {
  return at + ETF_ALIGN(header->size_bytes, 8);
}

etf_log_totals etf_add_up_logs(const etf_member_log *members, size_t count) {
  etf_log_totals totals = {0};
  for (size_t i = 0; i < count; i++) {
    etf_input file;
    etf_error ignored;
    etf_log_header header;
    etf_input_open(&file, members[i].path, &ignored);
    for (size_t at = 0; read_header(&file, at, &header); at = next_log_at(at, &header)) {
      totals.blocks += header.facts.block_count;
      totals.record_bytes += header.cursor < header.tail ? header.wrap_at : header.cursor;
    }
    etf_input_close(&file);
  }
  return totals;
}

typedef struct stream {
  etf_drain *drain;
  etf_gaps *gaps;
  etf_log_header *held; // The last log, which waits in case it has to carry the gaps.
  etf_error *error;
  uint64_t tick_hz;
  bool has_rate;
} stream;

// A process that died in a run has left that run's span open.
static void drop_cut_run(etf_view *view) {
  etf_log_facts *facts = &view->header.facts;
  const etf_block_record *last = NULL;
  etf_walk walk;
  etf_walk_begin(&walk, &view->header, view->log);
  for (const etf_block_record *block; facts->open_span_count && (block = etf_walk_block(&walk));)
    last = block;
  facts->block_count -= last && !(last->head & ETF_HEAD_SETUP);
}

static etf_status write_held(stream *s, bool is_last) {
  struct {
    etf_tagged_record head;
    etf_gaps gaps;
  } record = {{ETF_HEAD(ETF_RECORD_TAGGED, sizeof record), ETF_TAG_GAPS}, *s->gaps};
  etf_view view = {*s->held, (uint8_t *)s->held, .extra_records = {is_last ? &record.head : NULL}};
  view.header.facts.tick_hz = s->tick_hz;
  drop_cut_run(&view);
  etf_status status = etf_drain_take_all(s->drain, &view, is_last);
  if (status == ETF_OK && is_last)
    status = etf_drain_set_closed(s->drain, true);
  if (status != ETF_OK)
    etf_error_set(s->error, "%s",
                  status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status));
  return status;
}

static etf_status add_log(stream *s, const uint8_t *data, const etf_log_header *header) {
  // A log has its clock's rate from its first block on.
  if (header->facts.block_count && s->has_rate && header->facts.tick_hz != s->tick_hz)
    return ETF_FAIL(s->error, ETF_ERROR_ARGUMENT,
                    "the logs' clocks have different rates, so they cannot be one dump");
  s->tick_hz = header->facts.block_count ? header->facts.tick_hz : s->tick_hz;
  s->has_rate |= header->facts.block_count > 0;
  etf_status status = s->held ? write_held(s, false) : ETF_OK;
  free(s->held);
  s->held = NULL;
  if (status != ETF_OK || (status = etf_log_copy(data, *header, &s->held, s->error)) != ETF_OK)
    return status;
  // A reader counts only the last batch's, so all are summed up in the gaps.
  etf_member_tag *member = etf_log_find_in_preamble(s->held, ETF_TAG_MEMBER, sizeof *member);
  if (member) {
    s->gaps->unsaved_tracers += member->is_cut_short;
    member->is_cut_short = 0;
  }
  return ETF_OK;
}

static etf_status add_member(stream *s, const char *path) {
  etf_input file;
  etf_log_header header;
  etf_status status = etf_input_open(&file, path, s->error);
  for (size_t at = 0; status == ETF_OK && read_header(&file, at, &header);
       at = next_log_at(at, &header)) {
    status = add_log(s, file.data + at, &header);
    if (file.mapped)
      etf_pages_evict(file.data + at, header.size_bytes);
  }
  etf_input_close(&file);
  return status;
}

etf_status etf_stream_logs(const etf_member_log *members, size_t count, etf_drain *drain,
                           etf_gaps *gaps, etf_error *error) {
  stream s = {drain, gaps, NULL, error};
  etf_status status = ETF_OK;
  for (size_t i = 0; status == ETF_OK && i < count; i++)
    status = add_member(&s, members[i].path);
  if (status == ETF_OK && s.held)
    status = write_held(&s, true);
  free(s.held);
  return status;
}
