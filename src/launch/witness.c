// The system does not say whom a signal was sent to. The witness keeps its signals blocked, so the
// ones that it has received stay pending until it is asked.
#include "launch/child.h"

#include "os/system.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool send_number(int channel, int number) {
  return send(channel, &number, sizeof number, MSG_NOSIGNAL) == sizeof number;
}

static bool receive_number(int channel, int *number) {
  return recv(channel, number, sizeof *number, MSG_WAITALL) == sizeof *number;
}

bool etf_take_pending_signal(int signal_number) {
  sigset_t signals;
  if (sigpending(&signals) != 0 || !sigismember(&signals, signal_number))
    return false;
  sigemptyset(&signals);
  sigaddset(&signals, signal_number);
  return sigwait(&signals, &signal_number) == 0;
}

// A supervisor may signal each process in turn, so the witness's turn may be yet to come.
static bool takes_soon(int signal_number) {
  enum { TRIES = 10, PAUSE_NS = 1000000 };
  for (int i = 0; i < TRIES; i++) {
    if (etf_take_pending_signal(signal_number))
      return true;
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
  }
  return false;
}

// The channel closes only if the other end has died.
__attribute__((noreturn)) static void serve(int channel, pid_t program) {
  for (int signal_number; receive_number(channel, &signal_number);)
    send_number(channel, takes_soon(signal_number));
  kill(program, SIGKILL);
  _exit(0);
}

etf_witness etf_witness_start(pid_t program, const char *first_word) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return (etf_witness){-1, -1};
  const etf_witness witness = {fork(), ends[0]};
  if (witness.process == 0) {
    close(ends[0]);
    // Otherwise `pkill etfast` would look like a signal to the group, and not reach the program.
    etf_system_rename_process("signal-witness", first_word);
    serve(ends[1], program);
  }
  close(ends[1]);
  return witness;
}

bool etf_witness_has_seen(const etf_witness *witness, int signal_number) {
  int has_seen = 0;
  return send_number(witness->channel, signal_number) &&
         receive_number(witness->channel, &has_seen) && has_seen;
}

void etf_witness_dismiss(const etf_witness *witness) {
  if (witness->process > 0 && kill(witness->process, SIGKILL) == 0)
    waitpid(witness->process, NULL, 0);
  close(witness->channel);
}
