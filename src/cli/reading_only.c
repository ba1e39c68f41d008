// `run` and `record` on a system where etfast only reads.
#include "cli/commands.h"

#define ONLY_READS "on Windows, etfast reads recordings, and its C library makes them; "

static int refuse(void *flags, const etf_arguments *arguments) {
  (void)flags;
  (void)arguments;
  etf_die(ONLY_READS "`etfast record` needs Linux");
}

typedef struct no_flags {
  char unused;
} no_flags;

const etf_command etf_record_command = {.name = "record",
                                        .summary = "Profile a program, unchanged (on Linux)",
                                        .operands = "-- COMMAND...",
                                        ETF_DEFAULT_FLAGS(no_flags, 0),
                                        .ends_at_operand = true,
                                        .run = refuse};

void etf_start_runner(char **words) {
  (void)words;
  etf_die(ONLY_READS "to run a model needs Linux or macOS");
}
