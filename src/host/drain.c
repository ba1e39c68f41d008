// A drained file is one standard dump that grows. FlatBuffer offsets are relative, so each batch
// is appended as a whole dump of its own, and the file's list of blocks, which has spare slots,
// is then pointed into it. The last batch's footer is the file's. The header changes last, in one
// write, so the file is valid whenever the process dies.
#include "host/drain.h"

#include "os/files.h"
#include "record/retention.h"
#include "write/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_SLOT = ETF_BLOCK_COUNT_POSITION + 4, MAX_SLOTS = 1 << 18, BUFFER_BYTES = 256 << 10 };

struct etf_drain {
  char *path;
  uint64_t file_bytes;
  unsigned number;
  int file;
  uint32_t size_bytes, block_count, slot_count; // Of the open file; no slots until its first batch.
  etf_losses losses_before, losses_written;     // In earlier files; and in all, this one too.
  uint64_t position;
  size_t buffered;
  uint8_t buffer[BUFFER_BYTES];
};

char *etf_drain_file_path(const char *path, unsigned number) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
             *dot = strrchr(name, '.');
  bool has_extension = dot && dot != name;
  size_t stem = has_extension ? (size_t)(dot - path) : strlen(path), size = strlen(path) + 24;
  char *numbered = malloc(size);
  if (numbered)
    snprintf(numbered, size, "%.*s.%03u%s", (int)stem, path, number, has_extension ? dot : ".etdp");
  return numbered;
}

static etf_status write_header(int file, uint32_t size_bytes, uint32_t block_count) {
  uint32_t header[FIRST_SLOT / 4] = {size_bytes - 4};
  memcpy(header + 1, etf_dump_header, sizeof etf_dump_header);
  header[ETF_BLOCK_COUNT_POSITION / 4] = block_count;
  return etf_file_write_at(file, header, sizeof header, 0);
}

static etf_status open_file(etf_drain *drain, unsigned number) {
  char *path = etf_drain_file_path(drain->path, number);
  if (!path)
    return ETF_ERROR_MEMORY;
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  etf_status status = file >= 0         ? write_header(file, FIRST_SLOT, 0)
                      : errno == EEXIST ? ETF_ERROR_EXISTS
                                        : ETF_ERROR_IO;
  int cause = errno;
  if (status == ETF_OK) {
    if (drain->file >= 0)
      close(drain->file);
    drain->file = file;
    drain->number = number;
    drain->size_bytes = drain->block_count = drain->slot_count = 0;
    drain->losses_before = drain->losses_written;
  } else if (file >= 0) {
    close(file);
    unlink(path);
  }
  free(path);
  errno = cause;
  return status;
}

etf_status etf_drain_open(etf_drain **opened, const char *path, uint64_t file_bytes) {
  // A reader would take that file, and not the numbered ones.
  if (access(path, F_OK) == 0)
    return ETF_ERROR_EXISTS;
  etf_drain *drain = calloc(1, sizeof *drain);
  if (!drain)
    return ETF_ERROR_MEMORY;
  drain->file = -1;
  drain->file_bytes = file_bytes ? ETF_MIN(file_bytes, ETF_MAX_DUMP_BYTES) : ETF_MAX_DUMP_BYTES;
  drain->path = strdup(path);
  etf_status status = drain->path ? open_file(drain, 0) : ETF_ERROR_MEMORY;
  if (status == ETF_OK)
    *opened = drain;
  else
    etf_drain_close(drain);
  return status;
}

void etf_drain_close(etf_drain *drain) {
  if (!drain)
    return;
  int cause = errno;
  if (drain->file >= 0)
    close(drain->file);
  free(drain->path);
  free(drain);
  errno = cause;
}

static etf_status flush(etf_drain *drain) {
  etf_status status =
      etf_file_write_at(drain->file, drain->buffer, drain->buffered, drain->position);
  drain->position += drain->buffered;
  drain->buffered = 0;
  return status;
}

// The writer's pieces are far smaller than the buffer.
static etf_status write_buffered(void *context, const void *data, size_t size_bytes) {
  etf_drain *drain = context;
  if (size_bytes > BUFFER_BYTES - drain->buffered && flush(drain) != ETF_OK)
    return ETF_ERROR_IO;
  memcpy(drain->buffer + drain->buffered, data, size_bytes);
  drain->buffered += size_bytes;
  return ETF_OK;
}

static etf_status write_slots(etf_drain *drain, const etf_dump_plan *plan, uint32_t batch) {
  uint32_t slot = FIRST_SLOT + 4 * drain->block_count, position = batch + plan->blocks;
  drain->position = slot;
  etf_walk walk;
  etf_walk_begin(&walk, &plan->views->header, plan->views->log);
  for (const etf_block_record *block; (block = etf_walk_block(&walk)); slot += 4) {
    uint32_t offset = position + ETF_BLOCK_TABLE_OFFSET - slot;
    if (write_buffered(drain, &offset, sizeof offset) != ETF_OK)
      return ETF_ERROR_IO;
    position += (uint32_t)etf_block_dump_bytes(block);
  }
  return flush(drain);
}

static etf_losses losses_since(etf_losses now, const etf_losses *before) {
  uint64_t counts[sizeof now / 8], earlier[sizeof now / 8];
  memcpy(counts, &now, sizeof now);
  memcpy(earlier, before, sizeof now);
  for (size_t i = 0; i < ETF_COUNT_OF(counts); i++)
    counts[i] -= earlier[i];
  memcpy(&now, counts, sizeof now);
  return now;
}

static uint32_t slots_end(uint32_t slot_count) {
  return ETF_ALIGN(FIRST_SLOT + 4 * slot_count, 8);
}

// Enough slots for a whole file of blocks half this size.
static uint32_t choose_slot_count(const etf_drain *drain, const etf_view *view, bool last) {
  etf_dump_plan plan;
  uint32_t blocks = ETF_MAX(view->header.facts.block_count, 1);
  uint64_t slots = blocks;
  if (!last && etf_dump_lay_out(&plan, view, 1) == ETF_OK)
    slots = 2 * drain->file_bytes * blocks / plan.size_bytes;
  return (uint32_t)ETF_MAX(ETF_MIN(slots, ETF_MIN(MAX_SLOTS, drain->file_bytes / 32)), 1);
}

// Appends as many of the view's blocks as the file takes, and leaves their number in the view.
static etf_status append_batch(etf_drain *drain, etf_view *view, bool last) {
  etf_log_facts *facts = &view->header.facts;
  uint32_t slot_count =
      drain->slot_count ? drain->slot_count : choose_slot_count(drain, view, last);
  uint32_t batch = drain->slot_count ? drain->size_bytes : slots_end(slot_count);
  uint32_t fit =
      etf_dump_blocks_that_fit(view, drain->file_bytes - ETF_MIN(batch, drain->file_bytes));
  fit = ETF_MIN(fit, slot_count - drain->block_count);
  if (!fit && facts->block_count && drain->block_count)
    return ETF_ERROR_FULL;
  // A run that is larger than a file gets one to itself.
  facts->block_count = ETF_MIN(facts->block_count, ETF_MAX(fit, 1));

  const etf_losses losses = facts->losses;
  facts->losses = losses_since(losses, &drain->losses_before);
  etf_dump_plan plan;
  const etf_stream stream = {write_buffered, drain};
  if (etf_dump_lay_out(&plan, view, 1) != ETF_OK || plan.size_bytes > ETF_MAX_DUMP_BYTES - batch)
    return drain->block_count ? ETF_ERROR_FULL : ETF_ERROR_TOO_LARGE;
  drain->position = batch;
  drain->buffered = 0;
  if (etf_dump_to_stream(&plan, &stream) != ETF_OK || flush(drain) != ETF_OK ||
      write_slots(drain, &plan, batch) != ETF_OK ||
      write_header(drain->file, batch + plan.size_bytes, drain->block_count + plan.block_count) !=
          ETF_OK)
    return ETF_ERROR_IO;
  drain->slot_count = slot_count;
  drain->size_bytes = batch + plan.size_bytes;
  drain->block_count += plan.block_count;
  drain->losses_written = losses;
  return ETF_OK;
}

etf_status etf_drain_write(etf_recorder *recorder, bool last) {
  etf_drain *drain = recorder->host.drain;
  etf_log_settle(recorder);
  if (recorder->settle_values)
    recorder->settle_values(recorder);
  for (;;) {
    etf_view view = {*recorder->log, (uint8_t *)recorder->log, 0};
    etf_log_facts *facts = &view.header.facts;
    facts->block_count -= recorder->block != NULL;
    facts->open_span_count = 0;
    if (!facts->block_count &&
        (!last || memcmp(&facts->losses, &drain->losses_written, sizeof facts->losses) == 0))
      return ETF_OK;
    etf_status status = append_batch(drain, &view, last);
    if (status == ETF_OK)
      etf_ring_release(recorder, facts->block_count);
    else if (status == ETF_ERROR_FULL)
      status = open_file(drain, drain->number + 1);
    if (status != ETF_OK)
      return status;
  }
}
