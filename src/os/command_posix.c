// A command's streams and signals on any POSIX system.
#include "os/command.h"

#include "format/bytes.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

static void (*volatile before_ending)(void), (*volatile on_cut_mapping)(void);

void etf_command_prepare_streams(void) {
  setlocale(LC_CTYPE, "C.UTF-8"); // For wcwidth.
}

size_t etf_command_columns_of(uint32_t character) {
  const int columns = wcwidth((wchar_t)character);
  return columns < 0 ? 1 : (size_t)columns;
}

size_t etf_command_terminal_columns(void) {
  struct winsize size;
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void etf_command_set_variable(const char *name, const char *value) {
  setenv(name, value, 1);
}

// The Python package's command names its own Python.
FILE *etf_command_start_python(const char *script) {
  setenv(ETF_SCRIPT_VARIABLE, script, 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
  return popen("exec \"${ETFAST_PYTHON:-python3}\"" ETF_PYTHON_ARGUMENTS " </dev/null", "r");
}

void etf_command_survive_failed_writes(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

static void clean_up_and_die(int signal_number) {
  if (before_ending)
    before_ending();
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

void etf_command_before_ending(void (*clean_up)(void)) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  before_ending = clean_up;
  for (size_t i = 0; i < ETF_COUNT_OF(endings); i++) {
    struct sigaction now;
    if (sigaction(endings[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL)
      signal(endings[i], clean_up_and_die);
  }
}

static void on_bus_error(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_code == BUS_ADRERR)
    on_cut_mapping();
  clean_up_and_die(signal_number);
}

void etf_command_on_cut_mapping(void (*end)(void)) {
  on_cut_mapping = end;
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
            NULL);
}
