// An output file that an error or an interrupt leaves no half of.
#include "cli/output.h"

#include "os/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
  etf_printer printer;
  etf_new_file file;
  const char *path;
} output;

static void discard_output(void) {
  if (output.file.temporary_path)
    unlink(output.file.temporary_path);
}

static void discard_and_die(int signal_number) {
  discard_output();
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

static void guard_output(void) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  static bool guarded;
  if (guarded)
    return;
  guarded = true;
  atexit(discard_output);
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
    if (signal(endings[i], discard_and_die) == SIG_IGN)
      signal(endings[i], SIG_IGN);
}

etf_printer *etf_output_open_path(const char *path) {
  // Both then come back as errors of the write.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  output.path = path && strcmp(path, "-") != 0 ? path : NULL;
  if (output.path) {
    guard_output();
    if (etf_new_file_open(&output.file, path) != ETF_OK)
      etf_die("cannot write %s: %s", path, strerror(errno));
  }
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  bool colour = !output.path && isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                !(terminal && strcmp(terminal, "dumb") == 0);
  output.printer = (etf_printer){.file = output.path ? output.file.file : stdout, .colour = colour};
  return &output.printer;
}

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void etf_output_check_writable(const char *path) {
  etf_new_file probe;
  struct stat existing;
  // Opening a pipe would end its reader's input.
  if (!path || strcmp(path, "-") == 0 || (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode)))
    return;
  if (etf_new_file_open(&probe, path) != ETF_OK)
    etf_die("cannot write %s: %s", path, strerror(errno));
  etf_new_file_finish(&probe, ETF_SKIPPED);
}

void etf_output_check_not_input(const etf_arguments *arguments, const char *path) {
  bool is_input = false;
  for (size_t i = 0; path && i < arguments->operand_count; i++)
    is_input |= is_same_file(path, arguments->operands[i]);
  for (size_t i = 0; path && i < arguments->given_count; i++) {
    const etf_given_option *given = &arguments->given[i];
    if (given->option->type->file == ETF_FILE_READ)
      is_input |= is_same_file(path, given->text);
  }
  if (is_input)
    etf_die("%s is also an input, and would be lost; choose another output", path);
}

etf_printer *etf_output_open(const etf_arguments *arguments, const char *path) {
  const char *extension = path ? strrchr(path, '.') : NULL;
  if (extension && strcmp(extension, ".pte") == 0)
    etf_die("-o %s would be written over, and no command writes a model; name another output",
            path);
  etf_output_check_not_input(arguments, path);
  return etf_output_open_path(path);
}

void etf_output_close(void) {
  etf_print_flush(&output.printer);
  int cause = output.printer.error;
  free(output.printer.bytes.items);
  output.printer = (etf_printer){0};
  if (output.path && etf_new_file_finish(&output.file, cause ? ETF_ERROR_IO : ETF_OK) != ETF_OK &&
      !cause)
    cause = errno;
  if (cause && cause != EPIPE)
    etf_die("cannot write %s: %s", output.path ? output.path : "to standard output",
            strerror(cause));
}

// Its errors are kept for etf_output_close to report.
static etf_status write_output(void *context, const void *data, size_t size_bytes) {
  etf_printer *out = context;
  etf_print_flush(out);
  if (!out->error &&
      (fwrite(data, 1, size_bytes, out->file) != size_bytes || fflush(out->file) != 0))
    out->error = errno;
  return ETF_OK;
}

etf_stream etf_output_stream(void) {
  return (etf_stream){write_output, &output.printer};
}
