// etfast clean
#include "cli/commands.h"

#include "launch/connection.h"
#include "measure/workload.h"

static int run(void *parsed, const etf_arguments *arguments) {
  const char *const *address = (const char *const *)parsed;
  (void)arguments;
  if (!*address)
    etf_die("name the device, as in `etfast clean --device adb`");
  etf_clean_device(*address);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--device", "ADDRESS", "ssh://[USER@]HOST[:PORT], adb or adb:SERIAL", &etf_device_type}, {0}};

const etf_command etf_clean_command = {
    .name = "clean",
    .summary = "Remove etfast's folder from a device",
    .operands = "--device ADDRESS",
    .details = "The folder holds the runner, and the models and inputs that were sent to it.",
    .examples = "  etfast clean --device adb\n",
    .groups = {{options}},
    ETF_DEFAULT_FLAGS(etf_text, .data = NULL),
    .run = run};
