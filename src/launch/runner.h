// Starts etfast-run, which links ExecuTorch so that this program need not. Failures end the
// command.
#ifndef ETF_LAUNCH_RUNNER_H
#define ETF_LAUNCH_RUNNER_H

#include "base/printer.h"
#include "model/model_set.h"
#include "terminal/command_line.h"

typedef enum etf_runner_end {
  ETF_RUNNER_FINISHED,
  ETF_RUNNER_INTERRUPTED, // Ctrl-C came too early for any recording.
  ETF_RUNNER_FAILED // On a device, and the user has been told. `recordings` has any finished runs.
} etf_runner_end;

// The runner gets `first_word`, the options of `arguments` that belong to its command, and the
// operands. With --device among them, it runs there. `models` are those of the operands, and serve
// to say where one has failed. What it has recorded goes into `recordings`.
etf_runner_end etf_launch_runner(const etf_command *runner_command, const char *first_word,
                                 const etf_arguments *arguments, const etf_model *const *models,
                                 etf_printer *recordings);

// Takes the first raw log off the runner's output; or all of it, if it is a dump.
etf_text etf_take_recording(etf_text *recordings);

// Its path, or null if it is missing. free() releases it.
char *etf_installed_file(const char *name);

#define ETF_INSTALL_ADVICE "pip install executorch==" ETF_EXECUTORCH_NEWEST

#endif
