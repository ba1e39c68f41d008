// Tagged records and footer sections, with tags that no reader knows.
#include "harness.h"

#include "base/text.h"
#include "read/trace.h"
#include "record/tagged.h"

static etf_recorder recorder;

enum { OF_LOG = 0x7e570001, OF_RUN = 0x7e570002 };

static uint32_t footer_version(const etf_trace *trace) {
  const etf_dump *dump = trace->dumps.items;
  return etf_load32(dump->data + dump->size_bytes - 8);
}

TEST(tagged_records_reach_the_footer_with_their_blocks_and_change_no_event) {
  open_on_fake_clock(&recorder, 2048);
  CHECK(etf_log_add_to_preamble(&recorder, OF_LOG, "whole log", 9));
  CHECK_OK(etf_track_open_spans(&recorder));
  CHECK_OK(etf_set_keep_last(&recorder, ETF_AS_MANY_AS_FIT));
  for (uint32_t run = 0; run < 100; run++) {
    const uint32_t payload[5] = {run};
    record_run(&recorder, 3);
    CHECK_OK(etf_log_add_tagged(&recorder, OF_RUN, payload, 4 + run % 17));
    const etf_trace *trace = dump_of(&recorder);
    const size_t kept = INFO(trace).block_count;
    CHECK(footer_version(trace) == 2 && INFO(trace).event_count == 4 * kept);
    CHECK_EQ(kept + INFO(trace).losses.evicted_runs, run + 1);
    etf_text sections = trace->parts.items[0].sections;
    etf_section section;
    CHECK(etf_take_section(&sections, &section) && section.tag == OF_LOG &&
          section.block == ETF_WHOLE_PART && etf_text_starts_with(section.payload, "whole log"));
    for (size_t block = 0; block < kept; block++) {
      CHECK(etf_take_section(&sections, &section) && section.tag == OF_RUN &&
            section.block == block);
      CHECK_EQ(etf_load32((const uint8_t *)section.payload.data), run + 1 - kept + block);
    }
    CHECK(!sections.size_bytes);
  }
  CHECK(!etf_log_add_to_preamble(&recorder, OF_LOG, "too late", 8));
  etf_recorder_close(&recorder);
}

TEST(a_log_of_a_later_version_is_refused_by_name) {
  open_on_fake_clock(&recorder, 2048);
  record_run(&recorder, 3);
  recorder.log->version = 3;
  etf_trace *trace;
  etf_error error;
  CHECK_EQ(etf_trace_open_memory(recorder.log, 2048, &trace, &error), ETF_ERROR_FORMAT);
  CHECK(strstr(error.message, "version 3"));
  etf_recorder_close(&recorder);
}
