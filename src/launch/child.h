// Running another program so that its signals and its end pass through this one.
#ifndef ETF_LAUNCH_CHILD_H
#define ETF_LAUNCH_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

// Returns its wait status. If this program is killed meanwhile, so is that one. From here on, the
// signals that were passed to it do not end this program, so that it can save what was recorded.
int etf_child_run(const char **words);

// Ends this program by that signal.
int etf_die_alike(int signal_number);

// Sets the environment, or ends with the reason why it cannot.
void etf_export_preload(void);

// A second process in this one's process group. It tells a signal that was sent to the whole group
// from one that was sent to this process alone, and it kills the program if this process is killed.
typedef struct etf_witness {
  pid_t process;
  int channel;
} etf_witness;

// The signals to be asked about must be blocked. `first_word` is the first of the program's words
// among this process's arguments. A witness that could not be started has seen no signal.
etf_witness etf_witness_start(pid_t program, const char *first_word);

// Whether the witness has received that signal since it was last asked about it.
bool etf_witness_has_seen(const etf_witness *witness, int signal_number);

// The same for the calling process, in which the signal must be blocked.
bool etf_take_pending_signal(int signal_number);

// Call it once the program has ended, and before its process id is given up.
void etf_witness_dismiss(const etf_witness *witness);

#endif
