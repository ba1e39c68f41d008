// A log's tagged records, as sections of the footer.
#ifndef ETF_WRITE_SECTIONS_H
#define ETF_WRITE_SECTIONS_H

#include "write/output.h"

// Only hosts make tagged records.
#if ETF_HAS_OS
// Those that belong to no block; and all of the view's.
uint32_t etf_whole_part_section_bytes(const etf_view *view);
uint32_t etf_section_bytes(const etf_view *view);
void etf_put_sections(etf_output *out, const etf_view *view);
#else
#define etf_whole_part_section_bytes(view) 0U
#define etf_section_bytes(view) 0U
#define etf_put_sections(out, view) ((void)0)
#endif

#endif
