// The slow paths of the adapter on a board. See etfast/detail/executorch_board.hpp.
#include "record/log.h"
#include "record/names.h"

#if !ETF_HAS_OS

_Static_assert(offsetof(etf_block_record, records_bytes) == ETF_DETAIL_BLOCK_TOTALS_AT &&
                   offsetof(etf_block_record, event_count) == ETF_DETAIL_BLOCK_TOTALS_AT + 4 &&
                   offsetof(etf_block_record, table_bytes) == ETF_DETAIL_BLOCK_TOTALS_AT + 8 &&
                   (int)ETF_SPAN_TABLE_BYTES == ETF_DETAIL_SPAN_TABLE_BYTES,
               "the adapter adds to them");

// From levels.c, which only firmware that sets a level links.
__attribute__((weak)) uint32_t etf_kind_of_name(const etf_name_entry *name);

void etf_detail_check_names(const etf_recorder *recorder, etf_detail_known_names *names) {
  const bool has_kinds = recorder->now.leaves_out != NULL;
  if (names->token == recorder->token && names->has_kinds == has_kinds &&
      names->constant_begin == recorder->constant_begin &&
      names->constant_end == recorder->constant_end)
    return;
  for (size_t i = 0; i <= ETF_DETAIL_KNOWN_NAMES; i++) {
    names->items[i].text = NULL;
    names->items[i].needs = ETF_DETAIL_UNKNOWN_TEXT;
  }
  names->token = recorder->token;
  names->has_kinds = has_kinds;
  names->constant_begin = recorder->constant_begin;
  names->constant_end = recorder->constant_end;
}

// The first is nearly always "OPERATOR_CALL", so a full table replaces only the others, in turn.
static etf_detail_known_name *place_for(etf_detail_known_names *names, const char *text) {
  for (size_t i = 0; i < ETF_DETAIL_KNOWN_NAMES; i++)
    if (names->items[i].text == text || !names->items[i].text)
      return &names->items[i];
  names->turn = names->turn + 1 < ETF_DETAIL_KNOWN_NAMES ? names->turn + 1 : 1;
  return &names->items[names->turn];
}

static uint32_t copy_words(etf_detail_known_name *known, const char *text) {
  const size_t before = (uintptr_t)text % 4, count = (before + etf_text_length(text)) / 4 + 1;
  if (count > ETF_DETAIL_KNOWN_WORDS)
    return ETF_DETAIL_UNKNOWN_TEXT;
  etf_copy(known->words, text - before, 4 * count);
  return (uint32_t)count;
}

const etf_detail_known_name *
etf_detail_learn_name(etf_recorder *recorder, etf_detail_known_names *names, const char *text) {
  etf_detail_known_name *known = place_for(names, text);
  const uint32_t id = text ? etf_names_intern(recorder, text) : 0;
  const uint32_t kind =
      text && names->has_kinds ? etf_kind_of_name(etf_name_at(recorder->log, id)) : 0;
  const uint32_t mark = kind == ETF_DETAIL_CALL_KIND ? ETF_DETAIL_CALL_MARK : ETF_DETAIL_SHORT_MARK;
  const bool is_constant =
      (uintptr_t)text >= names->constant_begin && (uintptr_t)text < names->constant_end;
  known->text = text;
  known->event_id = (int64_t)((uint64_t)(id ^ recorder->token ^ mark) << 32 | id);
  known->needs = kind * ETF_DETAIL_KIND_UNIT;
  if (!text || id == ETF_LOST_NAME_ID)
    known->needs += ETF_DETAIL_UNKNOWN_TEXT;
  else if (!is_constant)
    known->needs += copy_words(known, text);
  return known;
}

etf_status etf_detail_lose_value(etf_recorder *recorder) {
  return etf_log_lose(recorder, ETF_LOSS(lost_values), ETF_ERROR_NO_SINK);
}

#endif
