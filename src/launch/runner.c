// The runner says itself what is wrong with a model, and then exits with ETF_EXIT_BAD_INPUT.
#include "launch/runner.h"

#include "format/log.h"
#include "measure/hand_over.h"
#include "os/command.h"
#include "read/finders.h"
#include "runs/record_match.h"
#include "terminal/help.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

static bool has_option(const etf_command *command, const etf_option *wanted) {
  const etf_option *option;
  for (size_t i = 0; (option = etf_command_option(command, i)) && option != wanted; i++) {
  }
  return option != NULL;
}

static void add_word(etf_printer *words, const char *word) {
  etf_print_bytes(words, word, strlen(word) + 1);
}

// Each word ends with a zero.
static void print_words(etf_printer *words, const etf_command *command,
                        const etf_arguments *arguments) {
  for (size_t i = 0; i < arguments->given_count; i++) {
    const etf_given_option *given = &arguments->given[i];
    if (!has_option(command, given->option))
      continue;
    etf_print(words, given->option->flag);
    etf_print(words, given->option->value_name ? "=" : "");
    add_word(words, given->option->value_name ? given->text : "");
  }
  add_word(words, "--");
  for (size_t i = 0; i < arguments->operand_count; i++)
    add_word(words, arguments->operands[i]);
}

static etf_layer layer_of(const etf_model *model, const etf_method *method,
                          const etf_instruction *instruction) {
  const etf_layer **layers =
      (const etf_layer **)calloc(model->program->instructions.count, sizeof *layers);
  etf_error ignored;
  const bool fits =
      layers && model->etrecord &&
      etf_match_instructions(model->etrecord, model->program, method, layers, &ignored) == ETF_OK;
  const etf_layer *layer = fits ? layers[instruction - model->program->instructions.items] : NULL;
  free((void *)layers);
  return layer ? *layer : (etf_layer){0};
}

static void tell_of_failure(etf_text output, const etf_model *const *models, size_t count) {
  etf_failure failure;
  if (output.size_bytes < sizeof failure)
    return;
  memcpy(&failure, output.data + output.size_bytes - sizeof failure, sizeof failure);
  if (memcmp(failure.mark, ETF_FAILURE_MARK, sizeof failure.mark) != 0 || failure.side >= count)
    return;
  const etf_model *model = models[failure.side];
  const etf_method *method = etf_program_method(model->program, failure.method);
  const etf_instruction *instruction =
      etf_program_instruction(model->program, method, 0, (int32_t)failure.instruction);
  if (!instruction)
    return;
  const etf_layer layer = layer_of(model, method, instruction);
  etf_warn("%.*s failed in method '%s', at instruction %u, %.*s%s%.*s%s%.*s%s%.*s",
           ETF_SHOW(model->name), failure.method, (unsigned)failure.instruction,
           ETF_SHOW(instruction->name), instruction->overload.size_bytes ? "." : "",
           ETF_SHOW(instruction->overload), layer.module.size_bytes ? ", in the layer " : "",
           ETF_SHOW(layer.module), layer.source.data ? ", at " : "", ETF_SHOW(layer.source));
}

static void require_success(int status) {
  if (WIFSIGNALED(status))
    etf_die("the process that ran the model died: %s", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == ETF_EXIT_BAD_INPUT)
    exit(ETF_EXIT_BAD_INPUT);
  // The loader's own complaint about a missing library does not say what to do.
  if (WEXITSTATUS(status) == 127)
    etf_die("running a model needs ExecuTorch's libraries: " ETF_INSTALL_ADVICE
            ". To build etfast for another release, run this in a clone: "
            "ETFAST_EXECUTORCH_DIR=site-packages/executorch " ETF_REBUILD_COMMAND);
  if (status)
    etf_die("the process that ran the model exited with %d", WEXITSTATUS(status));
}

bool etf_launch_runner(const etf_command *runner_command, const char *first_word,
                       const etf_arguments *arguments, const etf_model *const *models,
                       etf_printer *recordings) {
  char *runner = etf_installed_file("etfast-run");
  if (!runner)
    etf_die("this etfast was built without ExecuTorch, so it reads dumps but cannot run a "
            "model; " ETF_INSTALL_ADVICE ", and build or install etfast again");
  etf_printer text = {0};
  add_word(&text, runner);
  add_word(&text, first_word);
  print_words(&text, runner_command, arguments);
  const char **words = (const char **)calloc(text.bytes.count + 1, sizeof *words);
  if (!words || text.error)
    etf_die("out of memory");
  for (size_t at = 0, count = 0; at < text.bytes.count; at += strlen(words[count++]) + 1)
    words[count] = text.bytes.items + at;
  const int status = etf_command_capture(words, etf_printer_stream(recordings));
  if (status < 0)
    etf_die("cannot start %s: %s", runner, strerror(errno));
  free((void *)words);
  free(text.bytes.items);
  free(runner);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
    return false;
  if (status)
    tell_of_failure(etf_printed(recordings), models, arguments->operand_count);
  require_success(status);
  if (recordings->error)
    etf_die("out of memory");
  return true;
}

etf_text etf_take_recording(etf_text *recordings) {
  etf_text first = *recordings;
  etf_log_header header;
  if (first.size_bytes >= sizeof header && etf_starts_as_log(first)) {
    memcpy(&header, first.data, sizeof header);
    first.size_bytes = ETF_MIN(header.size_bytes, first.size_bytes);
  }
  *recordings = etf_text_from(*recordings, first.size_bytes);
  return first;
}
