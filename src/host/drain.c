// A drained file is one standard dump that grows. FlatBuffer offsets are relative, so each batch
// is appended as a whole dump of its own, and the file's list of blocks, which has spare slots,
// is then pointed into it. The last batch's footer is the file's. The header changes last, in one
// write, so the file is valid whenever the process dies.
#include "host/drain.h"

#include "host/paths.h"
#include "os/disk_share.h"
#include "os/files.h"
#include "write/dump.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT = ETF_BLOCK_COUNT_POSITION + 4, MAX_SLOTS = 1 << 18, BUFFER_BYTES = 64 << 10 };

struct etf_drain {
  char *path;
  uint64_t file_bytes, recording, all_blocks, expected_blocks;
  // The current file, which has no slots until its first batch.
  char *file_path;
  etf_file_id file_id;
  unsigned number;
  uint32_t size_bytes, block_count, slot_count;
  etf_drain_state state;
  etf_losses losses;
};

typedef struct appender {
  int file;
  uint64_t position;
  size_t hidden_bytes, buffered;
  uint8_t buffer[BUFFER_BYTES];
} appender;

typedef struct drain_record {
  etf_tagged_record head;
  etf_drain_tag tag;
} drain_record;

static etf_status write_header(int file, uint32_t size_bytes, uint32_t block_count) {
  uint32_t header[FIRST_SLOT / 4] = {size_bytes - 4};
  memcpy(header + 1, etf_dump_header, sizeof etf_dump_header);
  header[ETF_BLOCK_COUNT_POSITION / 4] = block_count;
  return etf_file_write_at(file, header, sizeof header, 0);
}

static etf_status create_file(etf_drain *drain, unsigned number) {
  char *path = etf_drain_file_path(drain->path, number);
  if (!path)
    return ETF_ERROR_MEMORY;
  etf_file_id id;
  const int file = etf_file_create(path, &id);
  etf_status status = errno == EEXIST ? ETF_ERROR_EXISTS : ETF_ERROR_IO;
  if (file >= 0) {
    status = write_header(file, FIRST_SLOT, 0);
    etf_file_close(file);
    if (status != ETF_OK)
      etf_file_remove(path);
  }
  if (status != ETF_OK) {
    free(path);
    return status;
  }
  if (drain->file_path)
    etf_file_release(drain->file_id);
  free(drain->file_path);
  *drain = (etf_drain){drain->path,       drain->file_bytes,      drain->recording,
                       drain->all_blocks, drain->expected_blocks, .file_path = path,
                       .file_id = id,     .number = number,       .state = ETF_DRAIN_OPEN};
  return ETF_OK;
}

etf_status etf_drain_open(etf_drain **opened, const etf_drain_config *config) {
  etf_drain *drain = calloc(1, sizeof *drain);
  if (!drain)
    return ETF_ERROR_MEMORY;
  drain->file_bytes =
      config->file_bytes ? ETF_MIN(config->file_bytes, ETF_MAX_DUMP_BYTES) : ETF_MAX_DUMP_BYTES;
  drain->recording = config->recording;
  drain->expected_blocks = config->expected_blocks;
  drain->path = etf_absolute_path(config->path);
  etf_status status = drain->path ? create_file(drain, config->first_number) : ETF_ERROR_IO;
  if (status == ETF_OK)
    *opened = drain;
  else
    etf_drain_free(drain);
  return status;
}

void etf_drain_free(etf_drain *drain) {
  if (!drain)
    return;
  free(drain->path);
  free(drain->file_path);
  free(drain);
}

bool etf_drain_has_batch(const etf_drain *drain) {
  return drain->slot_count != 0;
}

etf_status etf_drain_mark_file(int file, uint32_t size_bytes, etf_drain_state state) {
  const uint32_t stored = state;
  const size_t from_end =
      sizeof(etf_footer_end) + sizeof(etf_drain_tag) - offsetof(etf_drain_tag, state);
  return etf_file_write_at(file, &stored, sizeof stored, size_bytes - from_end);
}

static etf_status set_state(etf_drain *drain, etf_drain_state state) {
  if (drain->state == state || !etf_drain_has_batch(drain))
    return ETF_OK;
  const int file = etf_file_reopen(drain->file_path, drain->file_id);
  if (file < 0)
    return ETF_ERROR_IO;
  const etf_status status = etf_drain_mark_file(file, drain->size_bytes, state);
  etf_file_close(file);
  if (status == ETF_OK)
    drain->state = state;
  return status;
}

etf_status etf_drain_set_closed(etf_drain *drain, bool is_closed) {
  if (!is_closed && drain->state != ETF_DRAIN_CLOSED)
    return ETF_OK;
  return set_state(drain, is_closed ? ETF_DRAIN_CLOSED : ETF_DRAIN_OPEN);
}

static etf_status flush(appender *to) {
  memset(to->buffer, 0, to->hidden_bytes);
  const etf_status status = etf_file_write_at(to->file, to->buffer, to->buffered, to->position);
  to->position += to->buffered;
  to->hidden_bytes = to->buffered = 0;
  return status;
}

// The writer's pieces are far smaller than the buffer.
static etf_status append(void *context, const void *data, size_t size_bytes) {
  appender *to = context;
  if (size_bytes > BUFFER_BYTES - to->buffered && flush(to) != ETF_OK)
    return ETF_ERROR_IO;
  memcpy(to->buffer + to->buffered, data, size_bytes);
  to->buffered += size_bytes;
  return ETF_OK;
}

static etf_status write_batch(appender *to, const etf_drain *drain, const etf_dump_plan *plan,
                              uint32_t batch) {
  // Without its header, a torn batch is not taken for a dump of its own.
  to->position = batch;
  to->hidden_bytes = ETF_BLOCK_COUNT_POSITION;
  to->buffered = 0;
  if (etf_dump_to_stream(plan, &(etf_stream){append, to}) != ETF_OK || flush(to) != ETF_OK)
    return ETF_ERROR_IO;
  uint32_t slot = FIRST_SLOT + 4 * drain->block_count, position = batch + plan->blocks;
  to->position = slot;
  etf_walk walk;
  etf_walk_begin(&walk, &plan->views->header, plan->views->log);
  for (const etf_block_record *block; (block = etf_walk_block(&walk)); slot += 4) {
    const uint32_t offset = position + ETF_BLOCK_TABLE_OFFSET - slot;
    if (append(to, &offset, sizeof offset) != ETF_OK)
      return ETF_ERROR_IO;
    position += (uint32_t)etf_block_dump_bytes(block);
  }
  if (flush(to) != ETF_OK)
    return ETF_ERROR_IO;
  return write_header(to->file, batch + plan->size_bytes, drain->block_count + plan->block_count);
}

static etf_status store_batch(const etf_drain *drain, const etf_dump_plan *plan, uint32_t batch) {
  appender *to = malloc(sizeof *to);
  if (!to)
    return ETF_ERROR_MEMORY;
  etf_status status = ETF_ERROR_IO;
  to->file = etf_file_reopen(drain->file_path, drain->file_id);
  if (to->file >= 0) {
    if (etf_disk_share_take(to->file, (uint64_t)batch + plan->size_bytes))
      status = write_batch(to, drain, plan, batch);
    // A full disk gets its room back.
    if (status != ETF_OK)
      etf_file_cut(to->file, ETF_MAX(drain->size_bytes, FIRST_SLOT));
    etf_file_close(to->file);
  }
  free(to);
  return status;
}

// Enough for a whole file of blocks half this size. Where little more will follow, the files of a
// drain that is opened again and again grow fourfold each.
static uint32_t choose_slot_count(const etf_drain *drain, const etf_view *view, bool is_last) {
  if (drain->expected_blocks > drain->all_blocks)
    return (uint32_t)ETF_MIN(drain->expected_blocks - drain->all_blocks, drain->file_bytes / 32);
  const uint64_t blocks = ETF_MAX(view->header.facts.block_count, 1);
  uint64_t slots = blocks + 3 * drain->all_blocks;
  etf_dump_plan plan;
  if (!is_last && etf_dump_lay_out(&plan, view, 1) == ETF_OK)
    slots = 2 * drain->file_bytes * blocks / plan.size_bytes;
  return (uint32_t)ETF_MAX(ETF_MIN(slots, ETF_MIN(MAX_SLOTS, drain->file_bytes / 32)), 1);
}

// ETF_ERROR_FULL if the current file takes no more.
static etf_status take_into_file(etf_drain *drain, etf_view *rest, bool is_last,
                                 etf_drain_progress *progress) {
  const drain_record last = {{ETF_HEAD(ETF_RECORD_TAGGED, sizeof last), ETF_TAG_DRAIN},
                             {drain->recording, ETF_DRAIN_OPEN, drain->size_bytes}};
  etf_view view = *rest, after = *rest;
  etf_log_facts *facts = &view.header.facts;
  view.extra_records[1] = &last.head;
  const uint32_t slot_count =
      drain->slot_count ? drain->slot_count : choose_slot_count(drain, &view, is_last);
  const uint32_t batch =
      drain->slot_count ? drain->size_bytes : ETF_ALIGN(FIRST_SLOT + 4 * slot_count, 8);
  uint32_t fit =
      etf_dump_blocks_that_fit(&view, drain->file_bytes - ETF_MIN(batch, drain->file_bytes));
  fit = ETF_MIN(fit, slot_count - drain->block_count);
  if (!fit && facts->block_count && drain->slot_count)
    return ETF_ERROR_FULL;
  // A run that is larger than a file gets one to itself.
  facts->block_count = ETF_MIN(facts->block_count, ETF_MAX(fit, 1));
  if (facts->block_count < rest->header.facts.block_count) {
    facts->open_span_count = 0;
    view.extra_records[0] = NULL;
  }
  etf_losses_add(&facts->losses, &drain->losses);
  etf_dump_plan plan;
  if (facts->block_count < view.header.pinned_blocks ||
      etf_dump_lay_out(&plan, &view, 1) != ETF_OK || plan.size_bytes > ETF_MAX_DUMP_BYTES - batch)
    return drain->slot_count ? ETF_ERROR_FULL : ETF_ERROR_TOO_LARGE;
  etf_view_drop_front(&after, facts->block_count);
  after.header.facts.losses = (etf_losses){0};
  if (progress) {
    progress->file_number = drain->number;
    progress->tail = after.header.tail;
    ETF_PUBLISH();
    progress->file_bytes = batch + plan.size_bytes;
    ETF_PUBLISH();
  }
  const etf_status status = store_batch(drain, &plan, batch);
  if (status != ETF_OK)
    return status;
  drain->slot_count = slot_count;
  drain->size_bytes = batch + plan.size_bytes;
  drain->block_count += plan.block_count;
  drain->all_blocks += plan.block_count;
  drain->losses = facts->losses;
  drain->state = ETF_DRAIN_OPEN;
  *rest = after;
  return ETF_OK;
}

etf_status etf_drain_take(etf_drain *drain, etf_view *rest, bool is_last,
                          etf_drain_progress *progress) {
  etf_status status = drain->state == ETF_DRAIN_CONTINUED
                          ? ETF_ERROR_FULL
                          : take_into_file(drain, rest, is_last, progress);
  if (status != ETF_ERROR_FULL)
    return status;
  status = set_state(drain, ETF_DRAIN_CONTINUED);
  if (status == ETF_OK)
    status = create_file(drain, drain->number + 1);
  return status == ETF_OK ? take_into_file(drain, rest, is_last, progress) : status;
}

etf_status etf_drain_take_all(etf_drain *drain, etf_view *rest, bool is_last) {
  etf_status status;
  do
    status = etf_drain_take(drain, rest, is_last, NULL);
  while (status == ETF_OK && rest->header.facts.block_count);
  return status;
}
