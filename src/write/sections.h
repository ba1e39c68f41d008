// A log's tagged records, as sections of the footer.
#ifndef ETF_WRITE_SECTIONS_H
#define ETF_WRITE_SECTIONS_H

#include "write/output.h"

// Those that belong to no block; and all of the view's.
#if ETF_HAS_OS
uint32_t etf_whole_part_section_bytes(const etf_view *view);
uint32_t etf_section_bytes(const etf_view *view);
void etf_put_sections(etf_output *out, const etf_view *view);
#else
// On a board they are weak, so that only firmware that names its methods links them.
#define etf_whole_part_section_bytes(view) 0U
__attribute__((weak)) uint32_t etf_board_section_bytes(const etf_view *view);
__attribute__((weak)) void etf_put_sections(etf_output *out, const etf_view *view);
#define etf_section_bytes(view) (etf_board_section_bytes ? etf_board_section_bytes(view) : 0U)
#endif

#endif
