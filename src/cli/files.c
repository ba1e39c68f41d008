// Opening traces, and an output file that an error or an interrupt leaves no half of.
#include "cli/files.h"

#include "base/numbers.h"
#include "os/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const etf_option etf_selection_options[] = {
    {"--runs", "LIST", "only these runs, counted from 0, such as 3,10-19", NULL},
    {"--block", "NAME", "only runs with this name or label", NULL},
    {"--skip", "N", "leave out the first N runs, as a warm-up", NULL},
    {"--tick-hz", "RATE", "the clock's rate, such as 168MHz (default: the dump's, or 1GHz)", NULL},
    {0}};

const etf_option etf_model_options[] = {
    {"--pte", "MODEL.pte", "take operators, backends and shapes from the model", NULL},
    {"--method", "NAME", "the model's method, where several fit the dump", NULL},
    {0}};

etf_format etf_format_argument(const etf_arguments *arguments) {
  return (etf_format)etf_choice_argument(arguments, "--format", "table|csv|json");
}

static void read_selection(etf_source *source, const etf_arguments *arguments) {
  const char *list = etf_argument(arguments, "--runs"),
             *rate = etf_argument(arguments, "--tick-hz");
  for (const char *rest = list; rest; rest = *rest ? rest + 1 : NULL) {
    etf_range range;
    if (!etf_parse_range(&rest, &range.first, &range.last))
      etf_die("--runs takes runs and ranges such as 3,10-19, not '%s'", list);
    if (!ETF_APPEND(source->ranges, range))
      etf_die("out of memory");
  }
  source->selection = (etf_selection){.block = etf_argument(arguments, "--block"),
                                      .runs = source->ranges.items,
                                      .run_range_count = source->ranges.count,
                                      .skip = etf_count_argument(arguments, "--skip", 0),
                                      .method = etf_argument(arguments, "--method")};
  if (rate && !etf_parse_hertz(rate, &source->selection.tick_hz))
    etf_die("--tick-hz takes a rate such as 25000000 or 168MHz, not '%s'", rate);
}

void etf_source_use_model(etf_source *source, const char *path) {
  etf_error error;
  etf_require(etf_program_open(&source->program, path, &error), &error);
  source->selection.program = &source->program;
}

void etf_source_open(etf_source *source, const etf_arguments *arguments, const char *const *paths,
                     size_t count) {
  *source = (etf_source){0};
  read_selection(source, arguments);
  if (etf_argument(arguments, "--pte"))
    etf_source_use_model(source, etf_argument(arguments, "--pte"));
  if (!count)
    return;
  etf_error error;
  etf_require(etf_trace_open(paths, count, &source->trace, &error), &error);
  const char *slash = strrchr(paths[0], '/'), *name = strcmp(paths[0], "-") == 0 ? "standard input"
                                                      : slash                    ? slash + 1
                                                                                 : paths[0];
  snprintf(source->title, sizeof source->title, count > 1 ? "%.255s and %zu more" : "%.255s", name,
           count - 1);
}

void etf_source_close(etf_source *source) {
  etf_trace_close(source->trace);
  etf_program_close(&source->program);
  free(source->ranges.items);
}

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
    bool names_file =
        strstr("--pte --buffer --other-buffer --compare --input --data", given->flag) != NULL;
    is_input |= names_file && is_same_file(path, given->value);
  }
  if (is_input)
    etf_die("%s is also an input, and would be lost; choose another output", path);
}

etf_printer *etf_output_open(const etf_arguments *arguments) {
  const char *path = etf_argument(arguments, "--output"),
             *extension = path ? strrchr(path, '.') : NULL;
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
