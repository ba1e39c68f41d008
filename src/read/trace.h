// A trace's insides: the dumps found in its files, and what their footers say.
#ifndef ETF_READ_TRACE_H
#define ETF_READ_TRACE_H

#include "base/array.h"
#include "base/input.h"
#include "format/etdump.h"
#include "format/tags.h"
#include "read/etdump.h"

// The blocks of one dump that came from one recorder.
typedef struct etf_part {
  size_t dump, first_block, first_in_dump;
  size_t thread;
  bool has_footer;
  etf_text thread_name;
  etf_log_facts facts;
  etf_text sections;
} etf_part;

typedef struct etf_section {
  uint32_t tag, block;
  etf_text payload; // At any alignment, and of any size: a later release may have added fields.
} etf_section;

// Takes the first section off a part's. False if there is no whole one.
bool etf_take_section(etf_text *sections, etf_section *section);

// A section that belongs to one block.
typedef struct etf_block_section {
  size_t block;
  uint32_t tag;
  etf_text payload;
} etf_block_section;

enum { ETF_MAX_PEAKS = 8 };

struct etf_trace {
  etf_trace_info info;
  etf_inputs inputs; // Files, and whatever was decoded from them.
  ETF_ARRAY(etf_dump) dumps;
  ETF_ARRAY(etf_part) parts;
  ETF_ARRAY(etf_unfinished_span) unfinished;
  ETF_ARRAY(etf_block_section) block_sections; // In the order of their blocks.
  ETF_ARRAY(size_t) recording_ends;            // In blocks.
  size_t trial_count;                          // Of those, the ones that a diff of two models made.
  etf_text context, last_stored_context; // All parts' in one, in `context_room`; see context.h.
  char context_room[ETF_MAX_CONTEXT_BYTES];
  const char *form; // Null for one plain dump; otherwise what the Inspector would meet instead.
  bool has_newer_footer, is_from_arm_runner;
  etf_budget budget;       // Of the file that is being read.
  bool follows_member_log; // In that file.
  etf_gaps gaps;
  etf_peak_memory_tag peak_memory;    // Of the part that rose highest.
  etf_peaks_tag peaks[ETF_MAX_PEAKS]; // The highest for each count of threads.
  size_t peaks_count;
  bool lacks_some_peaks; // A part has none, or those of another machine.
};

static inline size_t etf_trace_peaks_count(const etf_trace *trace) {
  return trace->lacks_some_peaks ? 0 : trace->peaks_count;
}

// etf_trace_open, for a trace that may stay open while its files are written again.
etf_status etf_trace_open_copies(const char *const *paths, size_t count, etf_trace **trace,
                                 etf_error *error);

// Adds a raw log that is in memory, and need not stay there. A zeroed trace is empty.
etf_status etf_trace_add_recording(etf_trace *trace, etf_text log, etf_error *error);

// Takes over `data`, which free() releases, also on an error.
etf_status etf_trace_keep(etf_trace *trace, uint8_t *data, size_t size_bytes, etf_error *error);

typedef struct etf_block_sections {
  const etf_block_section *next, *end;
} etf_block_sections;

etf_block_sections etf_trace_sections(const etf_trace *trace, size_t block);

// Copies the payload of the section with that tag; fields that it lacks are zero. False without
// one.
bool etf_read_block_section(etf_block_sections sections, uint32_t tag, void *to, size_t size_bytes);

// Whether anything is missing that the losses do not count.
bool etf_trace_has_gaps(const etf_trace *trace);

// Adds a checked dump, and reads its footer.
etf_status etf_trace_add_dump(etf_trace *trace, const etf_dump *dump, etf_error *error);

// Notes the sections of a part of the trace's last dump.
etf_status etf_trace_add_sections(etf_trace *trace, const etf_part *part, etf_error *error);

#endif
