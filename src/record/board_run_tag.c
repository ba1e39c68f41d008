// Which method a run is of, on a board. Firmware that names none links none of this.
#include "format/tags.h"
#include "record/names.h"
#include "record/tagged.h"

#if !ETF_HAS_OS

enum { MAX_NAME_BYTES = 56 };

etf_status etf_detail_name_method(etf_recorder *recorder, const char *name, uint32_t *id) {
  *id = 0;
  const etf_status status = name && etf_text_length(name) > MAX_NAME_BYTES
                                ? ETF_ERROR_ARGUMENT
                                : etf_names_keep(recorder, name, id);
  recorder->method = (uint16_t)(*id / 4);
  return status;
}

void etf_detail_tag_run(etf_recorder *recorder, uint32_t method, bool is_untraced) {
  const etf_name_entry *name = etf_name_at(recorder->log, method);
  struct {
    etf_run_tag tag;
    char name[MAX_NAME_BYTES];
  } run;
  etf_zero(&run.tag, sizeof run.tag);
  run.tag.flags = is_untraced ? ETF_RUN_UNTRACED : 0;
  run.tag.name_bytes = (uint8_t)name->length;
  etf_copy(run.name, name->text, name->length);
  etf_log_add_tagged(recorder, ETF_TAG_RUN, &run, (uint32_t)sizeof run.tag + name->length);
}

// It makes the linker take the code that writes sections.
extern const char etf_sections_anchor;
const char *const etf_tags_need_sections = &etf_sections_anchor;

#endif
