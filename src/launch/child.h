// Running another program so that its signals and its end pass through this one.
#ifndef ETF_LAUNCH_CHILD_H
#define ETF_LAUNCH_CHILD_H

// Returns its wait status. If this program is killed meanwhile, so is that one. From here on, the
// signals that were passed to it do not end this program, so that it can save what was recorded.
int etf_child_run(const char **words);

// Ends this program by that signal.
int etf_die_alike(int signal_number);

#endif
