// The page stays where it was written, since the browser reads it after this command has ended.
#include "cli/page_output.h"

#include "os/command.h"
#include "terminal/command_line.h"
#include "terminal/output.h"

#include <errno.h>
#include <stdlib.h>

void etf_output_page(const etf_page *page, const char *path, bool opens) {
  if (opens && path && etf_is_standard_output(path))
    etf_die("--open needs the page in a file, so it cannot go to standard output");
  char *temporary = opens && !path ? etf_command_temporary_page() : NULL;
  if (opens && !path && !(path = temporary))
    etf_die("cannot make a temporary folder for the page: %s", strerror(errno));
  etf_error error;
  etf_require(etf_print_page(etf_output_open(path), page, &error), &error);
  etf_output_close();
  if (opens && !etf_command_open_in_browser(path))
    etf_warn("no browser could be started; open %s yourself, or set BROWSER", path);
  else if (temporary)
    etf_warn("the page is %s", path);
  free(temporary);
}
