// Writes the HTML page, and shows it in the browser.
#ifndef ETF_CLI_PAGE_OUTPUT_H
#define ETF_CLI_PAGE_OUTPUT_H

#include "render/views.h"

// If `opens` is set and `path` is null, the page goes to a private temporary folder.
void etf_output_page(const etf_page *page, const char *path, bool opens);

#define ETF_OPEN_OPTION(flags, field)                                                              \
  {"--open", NULL, "show the result as a page in your browser", &etf_switch_type,                  \
   offsetof(flags, field)}

#endif
