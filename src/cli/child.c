// fork, exec and wait.
#include "cli/child.h"

#include "cli/command_line.h"
#include "format/bytes.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
static volatile pid_t child;
static volatile bool leads_session;

// A terminal sends its signals to the whole group, so only those from a process are passed on.
static void pass_on(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  bool hangs_up_leader_alone = signal_number == SIGHUP && leads_session;
  if ((info->si_code <= 0 || hangs_up_leader_alone) && child > 0)
    kill(child, signal_number);
}

int etf_child_run(const char **words) {
  sigset_t passed, before;
  sigemptyset(&passed);
  for (size_t i = 0; i < ETF_COUNT_OF(passed_signals); i++)
    sigaddset(&passed, passed_signals[i]);
  sigprocmask(SIG_BLOCK, &passed, &before);
  leads_session = getsid(0) == getpid();
  child = fork();
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    execvp(words[0], (char *const *)words);
    int cause = errno;
    etf_warn("cannot run %s: %s", words[0], strerror(cause));
    _exit(cause == ENOENT ? 127 : 126);
  }
  struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
  for (size_t i = 0; i < ETF_COUNT_OF(passed_signals); i++)
    sigaction(passed_signals[i], &action, NULL);
  sigprocmask(SIG_SETMASK, &before, NULL);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    etf_die("cannot run %s: %s", words[0], strerror(errno));
  child = 0;
  return status;
}

int etf_die_alike(int signal_number) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
  return 128 + signal_number;
}
