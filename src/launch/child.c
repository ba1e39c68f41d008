// The program stays in this process's group, so that the terminal and job control treat it as
// usual. It then gets the group's signals itself, and only the others are passed on.
#include "launch/child.h"

#include "format/bytes.h"
#include "terminal/command_line.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Job control must stop this process too, and its own faults must end it.
static sigset_t signals_to_wait_for(void) {
  static const int own[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV,
                            SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGSYS};
  sigset_t signals;
  sigfillset(&signals);
  for (size_t i = 0; i < ETF_COUNT_OF(own); i++)
    sigdelset(&signals, own[i]);
  return signals;
}

static void pass_on(const etf_witness *witness, pid_t program, int signal_number) {
  // A program may have made a group of its own, which without etfast would have been this one.
  if (!etf_witness_has_seen(witness, signal_number) || getpgid(program) != getpgrp()) {
    kill(program, signal_number);
    return;
  }
  // Signals in quick succession may have become one for the witness, and not for this process.
  while (etf_take_pending_signal(signal_number) && etf_witness_has_seen(witness, signal_number)) {
  }
}

// It leaves the program's process to be waited for.
static bool has_ended(pid_t program) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)program, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

int etf_child_run(const char **words) {
  const sigset_t awaited = signals_to_wait_for();
  sigset_t mask_before;
  sigprocmask(SIG_BLOCK, &awaited, &mask_before);
  // While SIGCHLD is ignored, the system discards a child's exit status.
  struct sigaction child_action_before;
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action_before);
  // posix_spawn could not hand an ignored SIGCHLD on to the program.
  const pid_t program = fork();
  if (program < 0)
    etf_die("cannot run %s: %s", words[0], strerror(errno));
  if (program == 0) {
    sigaction(SIGCHLD, &child_action_before, NULL);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    execvp(words[0], (char *const *)words);
    int cause = errno;
    etf_warn("cannot run %s: %s", words[0], strerror(cause));
    _exit(cause == ENOENT ? 127 : 126);
  }
  const etf_witness witness = etf_witness_start(program, words[0]);
  for (int signal_number; !has_ended(program);)
    if (sigwait(&awaited, &signal_number) == 0 && signal_number != SIGCHLD)
      pass_on(&witness, program, signal_number);
  etf_witness_dismiss(&witness);
  int status = 0;
  waitpid(program, &status, 0);
  return status;
}

int etf_die_alike(int signal_number) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, signal_number);
  sigprocmask(SIG_UNBLOCK, &blocked, NULL);
  return 128 + signal_number;
}
