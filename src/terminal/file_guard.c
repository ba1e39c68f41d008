// The lists are global, since signal handlers need them.
#include "terminal/file_guard.h"

#include "base/array.h"
#include "host/paths.h"
#include "os/command.h"
#include "read/file_kinds.h"
#include "read/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// A regular file; or, for one that is not there yet, its folder and name; or zero for a device.
typedef struct place {
  etf_file_id id;
  const char *name;
} place;

typedef struct input {
  place where;
  const char *path; // Null if it was not named.
  uint64_t size_bytes;
} input;

static ETF_ARRAY(input) inputs;
static const char *volatile unfinished[ETF_UNFINISHED_FILES];

static place place_of(const char *path, uint64_t *size_bytes) {
  etf_file_facts facts;
  const bool exists = etf_path_describe(path, &facts);
  *size_bytes = facts.size_bytes;
  if (exists)
    return facts.is_regular ? (place){facts.id} : (place){{0}};
  char folder[4096];
  const char *name = etf_path_name(path);
  snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
  return etf_path_describe(folder, &facts) ? (place){facts.id, name} : (place){{0}};
}

static bool is_same_place(place a, place b) {
  return a.id.inode && etf_same_file(a.id, b.id) &&
         etf_text_same(etf_text_of(a.name), etf_text_of(b.name));
}

static void add_input(input next) {
  if (!ETF_APPEND(inputs, next))
    etf_die("out of memory");
}

static void add_named_input(const char *path) {
  input next = {.path = path};
  next.where = place_of(path, &next.size_bytes);
  if (strcmp(path, "-") != 0)
    add_input(next);
}

void etf_guard_trace(const etf_trace *trace) {
  for (size_t i = 0; i < trace->inputs.count; i++)
    if (trace->inputs.items[i].id.inode)
      add_input((input){.where.id = trace->inputs.items[i].id});
}

void etf_guard_output(const char *path) {
  uint64_t size_bytes;
  const place output = place_of(path, &size_bytes);
  for (size_t i = 0; i < inputs.count; i++)
    if (is_same_place(output, inputs.items[i].where))
      etf_die("%s is also an input, and would be lost; choose another output", path);
  if (etf_is_model_path(path) || etf_kind_of_path(path) == ETF_FILE_ETRECORD)
    etf_die("%s would be written over, and no command writes a model or its ETRecord; name another "
            "output",
            path);
}

static void check_writable(const char *path) {
  etf_new_file probe;
  etf_file_facts existing;
  // Opening a pipe would end its reader's input.
  if (etf_path_describe(path, &existing) && existing.is_pipe)
    return;
  if (etf_new_file_open(&probe, path) != ETF_OK)
    etf_die("cannot write %s: %s", path, strerror(errno));
  etf_new_file_finish(&probe, ETF_SKIPPED);
}

// The name of a drain or a log stands for its numbered files too.
static bool is_written_by(const char *path, const etf_given_option *output) {
  uint64_t size_bytes;
  const place own = place_of(path, &size_bytes), other = place_of(output->text, &size_bytes);
  etf_path_numbers numbers;
  const bool is_drain = strcmp(output->option->flag, "--drain") == 0;
  if ((is_drain || strcmp(output->option->flag, "--log") == 0) && own.name &&
      etf_same_file(own.id, other.id) && etf_path_is_of(output->text, own.name, &numbers) &&
      numbers.is_drained == is_drain)
    return true;
  return is_same_place(own, other);
}

static bool is_output(const etf_given_option *given) {
  return given->option->type->file == ETF_FILE_WRITTEN;
}

static void check_outputs(const etf_arguments *arguments) {
  const etf_given_option *end = arguments->given + arguments->given_count;
  for (const etf_given_option *one = arguments->given; one != end; one++) {
    if (!is_output(one) || strcmp(one->text, "-") == 0)
      continue;
    for (const etf_given_option *other = arguments->given; other != end; other++)
      if (other != one && is_output(other) && is_written_by(one->text, other))
        etf_die("%s is named for two outputs", one->text);
    etf_guard_output(one->text);
    check_writable(one->text);
  }
}

static void remove_unfinished(void) {
  for (size_t i = 0; i < ETF_UNFINISHED_FILES; i++)
    if (unfinished[i])
      unlink(unfinished[i]);
}

void etf_guard_unfinished(size_t slot, const char *path) {
  unfinished[slot] = path;
  etf_command_before_ending(remove_unfinished);
}

static const char *shortened_input(void) {
  etf_file_facts now;
  for (const input *one = inputs.items; one != ETF_END_OF(inputs); one++)
    if (one->path && etf_path_describe(one->path, &now) && now.size_bytes < one->size_bytes &&
        etf_same_file(now.id, one->where.id))
      return one->path;
  return NULL;
}

#define WAS_CUT "was cut short while it was in use; try again when nothing else writes it"

void etf_guard_inputs_are_whole(void) {
  const char *path = shortened_input();
  if (path)
    etf_die("%s " WAS_CUT, path);
}

static void say_in_handler(const char *text) {
  // Without a printer, whatever is not plain goes.
  for (; *text; text++)
    if (write(STDERR_FILENO, (uint8_t)*text >= ' ' && (uint8_t)*text < 0x7f ? text : "?", 1) != 1)
      return;
}

static void on_cut_mapping(void) {
  remove_unfinished();
  const char *path = shortened_input();
  say_in_handler("etfast: ");
  say_in_handler(path ? path : "a file");
  static const char cause[] = " " WAS_CUT "\n";
  const ssize_t written = write(STDERR_FILENO, cause, sizeof cause - 1);
  (void)written;
  _exit(ETF_EXIT_BAD_INPUT);
}

// Another program's words may name anything, such as the dump that it writes itself.
static bool is_kept_by_program(const char *word) {
  uint64_t size_bytes;
  place_of(word, &size_bytes);
  return size_bytes && etf_kind_of_path(word) != ETF_FILE_DUMP;
}

void etf_guard_arguments(const etf_command *command, const etf_arguments *arguments) {
  for (size_t i = 0; i < arguments->operand_count; i++)
    if (!command->ends_at_operand || is_kept_by_program(arguments->operands[i]))
      add_named_input(arguments->operands[i]);
  for (size_t i = 0; i < arguments->given_count; i++)
    if (arguments->given[i].option->type->file == ETF_FILE_READ)
      add_named_input(arguments->given[i].text);
  check_outputs(arguments);
  // That program may do with its files what it likes.
  if (command->ends_at_operand)
    inputs.count = 0;
  atexit(remove_unfinished);
  etf_command_on_cut_mapping(on_cut_mapping);
}
