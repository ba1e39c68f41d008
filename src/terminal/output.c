// An output file that an error or an interrupt leaves no half of.
#include "terminal/output.h"

#include "base/error.h"
#include "base/numbers.h"
#include "os/command.h"
#include "os/files.h"
#include "terminal/file_guard.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAIN, SIDE };

static struct {
  etf_new_file file;
  const char *path; // Null unless the file is open.
} outputs[ETF_UNFINISHED_FILES];

static etf_printer printer;

static void open_file(size_t which, const char *path) {
  etf_command_survive_failed_writes();
  outputs[which].path = path;
  if (!path)
    return;
  etf_guard_output(path);
  if (etf_new_file_open(&outputs[which].file, path) != ETF_OK)
    etf_die("cannot write %s: %s", path, strerror(errno));
  etf_guard_unfinished(which, outputs[which].file.temporary_path);
}

// Keeps the file unless `cause`, an errno, is set. Returns the first failure's.
static int finish_file(size_t which, int cause) {
  if (!outputs[which].path)
    return cause;
  outputs[which].path = NULL;
  etf_guard_unfinished(which, NULL);
  const bool is_kept =
      etf_new_file_finish(&outputs[which].file, cause ? ETF_ERROR_IO : ETF_OK) == ETF_OK;
  return cause || is_kept ? cause : errno;
}

static bool wants_colour(void) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
         !(terminal && strcmp(terminal, "dumb") == 0);
}

static size_t line_columns(void) {
  const char *wanted = getenv("COLUMNS");
  uint64_t columns;
  return wanted && etf_parse_count(wanted, &columns) ? (size_t)(uint16_t)columns
                                                     : etf_command_terminal_columns();
}

etf_printer *etf_output_open(const char *path) {
  const bool is_file = path && strcmp(path, "-") != 0;
  open_file(MAIN, is_file ? path : NULL);
  printer = (etf_printer){.file = is_file ? outputs[MAIN].file.file : stdout,
                          .columns = is_file ? 0 : line_columns(),
                          .colour = !is_file && wants_colour()};
  return &printer;
}

// It leaves the file that was there.
static void discard(void) {
  finish_file(MAIN, ECANCELED);
  free(printer.bytes.items);
  printer = (etf_printer){0};
}

static etf_status try_close(etf_error *error) {
  const char *path = outputs[MAIN].path;
  etf_guard_inputs_are_whole();
  etf_print_flush(&printer);
  const int cause = finish_file(MAIN, printer.error);
  discard();
  if (cause && cause != EPIPE)
    return ETF_FAIL(error, ETF_ERROR_IO, "cannot write %s: %s", path ? path : "to standard output",
                    strerror(cause));
  return ETF_OK;
}

void etf_output_close(void) {
  etf_error error;
  etf_require(try_close(&error), &error);
}

void etf_warn_of(const etf_notes *notes) {
  for (size_t i = 0; i < notes->all.count; i++)
    etf_warn("%s", notes->all.items[i].text);
}

bool etf_is_standard_output(const char *path) {
  etf_file_facts named, standard;
  return strcmp(path, "-") == 0 ||
         (etf_path_describe(path, &named) && etf_file_describe(STDOUT_FILENO, &standard) &&
          named.id.inode && etf_same_file(named.id, standard.id));
}

const char *etf_side_output_open(const char *path) {
  open_file(SIDE, path);
  if (outputs[SIDE].file.temporary_path)
    return outputs[SIDE].file.temporary_path;
  // A name such as /dev/stdout means something else in another process.
  static char inherited[32];
  snprintf(inherited, sizeof inherited, "/dev/fd/%d", dup(fileno(outputs[SIDE].file.file)));
  return inherited;
}

void etf_side_output_keep(void) {
  const char *path = outputs[SIDE].path;
  const int cause = finish_file(SIDE, 0);
  if (cause)
    etf_die("cannot write %s: %s", path, strerror(cause));
}

etf_status etf_output_trace(const char *path, const etf_trace *trace, etf_rewrite *rewrite,
                            etf_error *error) {
  const etf_stream stream = etf_printer_stream(etf_output_open(path));
  const etf_status status = etf_rewrite_trace(trace, rewrite, &stream, error);
  if (status == ETF_OK)
    return try_close(error);
  discard();
  return status;
}
