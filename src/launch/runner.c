// The runner says itself what is wrong with a model, and then exits with ETF_EXIT_BAD_INPUT.
#include "launch/runner.h"

#include "device/protocol.h"
#include "format/log.h"
#include "launch/remote.h"
#include "launch/scratch_file.h"
#include "measure/hand_over.h"
#include "os/command.h"
#include "read/file_kinds.h"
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

static const char *given_text(const etf_arguments *arguments, const char *flag) {
  for (size_t i = 0; i < arguments->given_count; i++)
    if (strcmp(arguments->given[i].option->flag, flag) == 0)
      return arguments->given[i].text;
  return NULL;
}

// `device` is null for this machine. The only file that a runner writes there is that of tensors.
static const char *value_for(const char *device, const char *text, etf_file_role role) {
  if (!device || role == ETF_NO_FILE)
    return text;
  return role == ETF_FILE_READ ? etf_remote_path(device, text) : ETF_REMOTE_TENSORS;
}

// Only Python unpacks a .npz file, and a device has none.
static void add_arrays(etf_printer *words, const char *device, const char *path) {
  const etf_input_files arrays = etf_read_input_files((etf_paths){&path, 1});
  for (size_t i = 0; i < arrays.count; i++) {
    etf_scratch_file one;
    etf_scratch_file_of(&one, arrays.items[i].bytes);
    etf_print(words, "--input=");
    add_word(words, etf_remote_path(device, one.path));
    fclose(one.file);
  }
  etf_forget_input_files();
}

// Each word ends with a zero.
static void print_words(etf_printer *words, const etf_command *command,
                        const etf_arguments *arguments, const char *device) {
  for (size_t i = 0; i < arguments->given_count; i++) {
    const etf_option *option = arguments->given[i].option;
    if (!has_option(command, option))
      continue;
    if (device && strcmp(option->flag, "--input") == 0 &&
        etf_kind_of_path(arguments->given[i].text) == ETF_FILE_NPZ) {
      add_arrays(words, device, arguments->given[i].text);
      continue;
    }
    etf_print(words, option->flag);
    etf_print(words, option->value_name ? "=" : "");
    add_word(words, option->value_name
                        ? value_for(device, arguments->given[i].text, option->type->file)
                        : "");
  }
  add_word(words, "--");
  for (size_t i = 0; i < arguments->operand_count; i++)
    add_word(words, value_for(device, arguments->operands[i], ETF_FILE_READ));
  if (words->error)
    etf_die("out of memory");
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
    etf_die("the ExecuTorch libraries are missing, or lack a function that etfast "
            "needs: " ETF_INSTALL_ADVICE
            ". To build etfast for another release, run this in a clone: "
            "ETFAST_EXECUTORCH_DIR=site-packages/executorch " ETF_REBUILD_COMMAND);
  if (status)
    etf_die("the process that ran the model exited with %d", WEXITSTATUS(status));
}

static int run_here(etf_text arguments, etf_printer *recordings) {
  char *runner = etf_installed_file("etfast-run");
  if (!runner)
    etf_die("this etfast was built without ExecuTorch, so it reads dumps but cannot run a "
            "model; " ETF_INSTALL_ADVICE ", and build or install etfast again");
  const char **words = (const char **)calloc(arguments.size_bytes + 2, sizeof *words);
  if (!words)
    etf_die("out of memory");
  words[0] = runner;
  for (size_t at = 0, count = 1; at < arguments.size_bytes; at += strlen(words[count++]) + 1)
    words[count] = arguments.data + at;
  const int status = etf_command_capture(words, etf_printer_stream(recordings));
  if (status < 0)
    etf_die("cannot start %s: %s", runner, strerror(errno));
  free((void *)words);
  free(runner);
  return status;
}

static void tell_of_remote_end(const char *device, int status) {
  if (status == ETF_CONNECTION_LOST)
    etf_warn("the connection to %s was lost", device);
  else if (WIFSIGNALED(status))
    etf_warn("the process that ran the model on %s died: %s%s", device, strsignal(WTERMSIG(status)),
             WTERMSIG(status) == SIGKILL ? ". The device may have run out of memory" : "");
  else if (WEXITSTATUS(status) != ETF_EXIT_BAD_INPUT)
    etf_warn("the process that ran the model on %s exited with %d", device, WEXITSTATUS(status));
}

etf_runner_end etf_launch_runner(const etf_command *runner_command, const char *first_word,
                                 const etf_arguments *arguments, const etf_model *const *models,
                                 etf_printer *recordings) {
  const char *device = given_text(arguments, "--device");
  etf_printer words = {0}, finished_runs = {0};
  add_word(&words, first_word);
  print_words(&words, runner_command, arguments, device);
  const int status = device
                         ? etf_run_remotely(device, etf_printed(&words), recordings, &finished_runs)
                         : run_here(etf_printed(&words), recordings);
  free(words.bytes.items);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
    return ETF_RUNNER_INTERRUPTED;
  if (status)
    tell_of_failure(etf_printed(recordings), models, arguments->operand_count);
  if (recordings->error || finished_runs.error)
    etf_die("out of memory");
  if (device && status) {
    tell_of_remote_end(device, status);
    free(recordings->bytes.items);
    *recordings = finished_runs;
    return ETF_RUNNER_FAILED;
  }
  require_success(status);
  if (device && given_text(arguments, "--tensors"))
    etf_fetch_tensors(device, given_text(arguments, "--tensors"));
  return ETF_RUNNER_FINISHED;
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
