// The frame of a dump: its header, blocks, names and footer.
#include "write/dump.h"

#include "write/sections.h"
#include "write/tables.h"

// A microcontroller's stack is scarce; on a host, fewer calls matter more.
enum { STREAM_BUFFER_BYTES = ETF_FAVOUR_SPEED ? 8192 : 32 };
enum { BLOCK_FIXED_BYTES = 32, ALLOCATOR_TABLE_BYTES = 8 };

// Only a host merges recorders, so elsewhere the loops over views fold away.
#define VIEW_COUNT(plan) (ETF_HAS_OS ? (plan)->view_count : 1)

typedef struct root_table {
  uint32_t vtable, version, blocks;
} root_table;

typedef struct block_table {
  uint32_t vtable, name, bundled_input_index, allocators, events;
} block_table;

enum { ROOT_VTABLE_BYTES = 8 };

const uint32_t etf_dump_header[] = {
    8 + ROOT_VTABLE_BYTES, // To the root table, behind its vtable.
    ETF_DUMP_IDENTIFIER,
    ETF_HALVES(ROOT_VTABLE_BYTES, sizeof(root_table)),
    ETF_HALVES(offsetof(root_table, version), offsetof(root_table, blocks)),
    ROOT_VTABLE_BYTES, // The root table: back to its vtable,
    0,                 // the version,
    4};                // and on to the blocks.

static uint32_t vector_bytes(uint32_t count, uint32_t bytes_each) {
  return count ? 4 + count * bytes_each : 0;
}

static uint32_t block_front_bytes(const etf_block_record *block) {
  return BLOCK_FIXED_BYTES +
         ETF_ALIGN(vector_bytes(block->allocator_count, 4 + ALLOCATOR_TABLE_BYTES) +
                       vector_bytes(block->event_count, 4),
                   8);
}

uint64_t etf_block_dump_bytes(const etf_block_record *block) {
  return (uint64_t)block_front_bytes(block) + block->table_bytes;
}

static uint32_t open_spans_bytes(const etf_view *view) {
  return view->header.facts.open_span_count * (uint32_t)sizeof(etf_open_span);
}

etf_status etf_dump_lay_out(etf_dump_plan *plan, const etf_view *views, size_t view_count) {
  uint64_t blocks_bytes = 0;
  uint32_t names_bytes = 0, footer_bytes = sizeof(etf_footer_end);
  plan->views = views;
  plan->view_count = view_count;
  plan->block_count = plan->has_values = 0;
  for (const etf_view *view = views; view != views + VIEW_COUNT(plan); view++) {
    etf_walk walk;
    etf_walk_begin(&walk, &view->header, view->log);
    for (const etf_block_record *block; (block = etf_walk_block(&walk));)
      blocks_bytes += etf_block_dump_bytes(block);
    plan->block_count += view->header.facts.block_count;
    plan->has_values |= view->header.has_values;
    names_bytes += ETF_ALIGN(view->header.names_bytes, 8);
    footer_bytes +=
        (uint32_t)sizeof(etf_footer_part) + open_spans_bytes(view) + etf_section_bytes(view);
    if (blocks_bytes + names_bytes + footer_bytes > ETF_MAX_DUMP_BYTES)
      return ETF_ERROR_TOO_LARGE;
  }
  plan->vtables = ETF_ALIGN(ETF_BLOCK_COUNT_POSITION + 4 + 4 * plan->block_count, 8);
  plan->blocks = plan->vtables + (uint32_t)sizeof(etf_shared_vtables) +
                 (plan->has_values ? (uint32_t)sizeof(etf_value_vtables) : 0);
  plan->names = plan->blocks + (uint32_t)blocks_bytes;
  plan->footer = plan->names + names_bytes;
  plan->size_bytes = plan->footer + footer_bytes;
  return plan->size_bytes > ETF_MAX_DUMP_BYTES ? ETF_ERROR_TOO_LARGE : ETF_OK;
}

static void put_allocators(etf_output *out, const etf_block_record *block, etf_walk *walk) {
  uint32_t count = block->allocator_count;
  etf_put32(out, count);
  for (uint32_t i = 0; i < count; i++)
    etf_put32(out, 4 * (count - i) + ALLOCATOR_TABLE_BYTES * i);
  for (const etf_record *record; count && (record = etf_walk_record(walk));)
    if (etf_record_kind(record) == ETF_RECORD_ALLOCATOR) {
      etf_put_table(out, ETF_VTABLE(first_field));
      etf_put_name(out, ((const etf_allocator_record *)record)->name);
      count--;
    }
}

// A stream cannot go back to fill the vector in, so it scans the records' sizes first.
static void put_event_offsets(etf_output *out, etf_walk *walk, uint32_t table) {
  for (const etf_record *record; (record = etf_walk_record(walk));) {
    uint32_t table_bytes = etf_record_table_bytes(record);
    if (table_bytes)
      etf_put_offset(out, table);
    table += table_bytes;
  }
}

static void rewind_block(etf_walk *walk, const etf_block_record *block) {
  walk->offset = (uint32_t)((const uint8_t *)(block + 1) - walk->log);
  walk->bytes_left = block->records_bytes;
}

// Empty vectors are left out: the Inspector skips a block without events, but raises on `[]`.
static void put_block(etf_output *out, const etf_block_record *block, etf_walk *walk) {
  uint32_t tables = out->position + block_front_bytes(block);
  etf_put32(out, ETF_HALVES(ETF_BLOCK_TABLE_OFFSET, sizeof(block_table)));
  etf_put32(out,
            ETF_HALVES(offsetof(block_table, name), offsetof(block_table, bundled_input_index)));
  etf_put32(out, ETF_HALVES(block->allocator_count ? offsetof(block_table, allocators) : 0, 0) |
                     (block->event_count ? ETF_HALVES(0, offsetof(block_table, events)) : 0));
  etf_put32(out, ETF_BLOCK_TABLE_OFFSET);
  etf_put_name(out, block->name);
  etf_put32(out, (uint32_t)block->bundled_input_index);
  etf_put32(out, 8);
  etf_put32(out, 4 + vector_bytes(block->allocator_count, 4 + ALLOCATOR_TABLE_BYTES));
  if (block->allocator_count) {
    put_allocators(out, block, walk);
    rewind_block(walk, block);
  }
  uint8_t *slots = NULL;
  if (block->event_count) {
    etf_put32(out, block->event_count);
    if (out->stream) {
      put_event_offsets(out, walk, tables);
      rewind_block(walk, block);
    } else {
      slots = out->cursor;
      out->cursor += 4 * (size_t)block->event_count;
      out->position += 4 * block->event_count;
    }
  }
  etf_put_padding(out);
  etf_put_events(out, block, walk, slots);
}

// Writes either the offsets of all blocks, or the blocks.
static void put_blocks(etf_output *out, const etf_dump_plan *plan, bool offsets) {
  uint32_t position = plan->blocks;
  out->names_end = plan->names;
  for (out->view = plan->views; out->view != plan->views + VIEW_COUNT(plan); out->view++) {
    out->names_end += ETF_ALIGN(out->view->header.names_bytes, 8);
    etf_walk walk;
    etf_walk_begin(&walk, &out->view->header, out->view->log);
    for (const etf_block_record *block; out->status == ETF_OK && (block = etf_walk_block(&walk));) {
      if (offsets)
        etf_put_offset(out, position + ETF_BLOCK_TABLE_OFFSET);
      else
        put_block(out, block, &walk);
      position += (uint32_t)etf_block_dump_bytes(block);
    }
  }
}

// Kept out of line, so that its variables take no stack while the blocks are written.
__attribute__((noinline)) static void put_names_and_footer(etf_output *out,
                                                           const etf_dump_plan *plan) {
  const etf_view *end = plan->views + VIEW_COUNT(plan);
  for (const etf_view *view = plan->views; view != end; view++) {
    uint32_t names_bytes = view->header.names_bytes;
    if (names_bytes % 8)
      etf_put32(out, 0);
    etf_put_words(out, view->log + view->header.size_bytes - names_bytes, names_bytes);
  }
  uint32_t names_end = plan->names;
  for (const etf_view *view = plan->views; view != end; view++) {
    names_end += ETF_ALIGN(view->header.names_bytes, 8);
    uint32_t names_back = out->position - names_end;
    etf_put_words(out, &view->header.facts, sizeof view->header.facts);
    etf_put32(out, names_back);
    const uint32_t section_bytes = etf_section_bytes(view);
    etf_put32(out, section_bytes);
    etf_put_words(out, view->log + sizeof(etf_log_header), open_spans_bytes(view));
    if (section_bytes)
      etf_put_sections(out, view);
  }
  etf_put32(out, (uint32_t)VIEW_COUNT(plan));
  etf_put32(out, plan->size_bytes - plan->footer);
  etf_put32(out, ETF_FOOTER_VERSION);
  etf_put32(out, ETF_FOOTER_MAGIC);
}

static etf_status put_dump(const etf_dump_plan *plan, uint8_t *buffer, size_t buffer_bytes,
                           const etf_stream *stream) {
  etf_output out;
  out.cursor = out.buffer = buffer;
  out.buffer_end = buffer + buffer_bytes;
  out.stream = stream;
  out.status = ETF_OK;
  out.position = 0;
  out.vtables = plan->vtables;
  etf_put32(&out, plan->size_bytes - 4);
  etf_put_words(&out, etf_dump_header, sizeof etf_dump_header);
  etf_put32(&out, plan->block_count);
  put_blocks(&out, plan, true);
  etf_put_padding(&out);
  etf_put_shared_vtables(&out);
  if (plan->has_values)
    etf_put_value_vtables(&out);
  put_blocks(&out, plan, false);
  put_names_and_footer(&out, plan);
  if (stream)
    etf_output_flush(&out);
  return out.status;
}

void etf_dump_to_memory(const etf_dump_plan *plan, void *memory) {
  put_dump(plan, memory, plan->size_bytes, NULL);
}

etf_status etf_dump_to_stream(const etf_dump_plan *plan, const etf_stream *stream) {
  if (!stream || !stream->write)
    return ETF_ERROR_ARGUMENT;
  uint8_t buffer[STREAM_BUFFER_BYTES];
  return put_dump(plan, buffer, sizeof buffer, stream);
}

uint32_t etf_dump_blocks_that_fit(const etf_view *view, uint64_t capacity_bytes) {
  uint64_t size_bytes = ETF_BLOCK_COUNT_POSITION + 8 + sizeof(etf_shared_vtables) +
                        (view->header.has_values ? sizeof(etf_value_vtables) : 0) +
                        ETF_ALIGN(view->header.names_bytes, 8) + sizeof(etf_footer_part) +
                        open_spans_bytes(view) + etf_whole_part_section_bytes(view) +
                        sizeof(etf_footer_end);
  uint32_t count = 0;
  etf_walk walk;
  etf_walk_begin(&walk, &view->header, view->log);
  for (const etf_block_record *block; (block = etf_walk_block(&walk)); count++) {
    size_bytes += 4 + etf_block_dump_bytes(block) + block->section_bytes;
    if (size_bytes > ETF_MIN(capacity_bytes, ETF_MAX_DUMP_BYTES))
      break;
  }
  return count;
}
