// The commands that run a model, on a system where etfast only reads.
#include "cli/commands.h"

static int refuse(void *flags, const etf_arguments *arguments) {
  (void)flags;
  (void)arguments;
  etf_die("on Windows, etfast reads recordings, and its C library makes them; running a model "
          "needs Linux or macOS, and `etfast record` needs Linux");
}

#define REFUSING(command, words, what)                                                             \
  {.name = (command),                                                                              \
   .summary = (what),                                                                              \
   .operands = (words),                                                                            \
   ETF_DEFAULT_FLAGS(char, 0),                                                                     \
   .ends_at_operand = true,                                                                        \
   .run = refuse}

const etf_command etf_run_command =
    REFUSING("run", "MODEL.pte", "Profile a model (on Linux or macOS)");
const etf_command etf_model_diff_command =
    REFUSING("diff", "BEFORE.pte AFTER.pte", "Measure two models (on Linux or macOS)");
const etf_command etf_record_command =
    REFUSING("record", "-- COMMAND...", "Profile a program, unchanged (on Linux)");
const etf_command etf_accuracy_command =
    REFUSING("accuracy", "MODEL.pte", "Find the layer that spoils the outputs (on Linux or macOS)");
const etf_command etf_clean_command = REFUSING(
    "clean", "--device ADDRESS", "Remove etfast's folder from a device (on Linux or macOS)");
