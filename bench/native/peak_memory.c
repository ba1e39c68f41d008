// bench_peak_memory COMMAND...: prints the command's peak resident bytes to standard error.
// A child inherits its parent's peak, so the parent has to be as small as this.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
  pid_t child = count > 1 ? fork() : -1;
  if (child == 0) {
    execvp(words[1], words + 1); // NOLINT(*GenericTaint): running a command is its job.
    _exit(127);
  }
  int status = 1;
  struct rusage usage = {0};
  if (child > 0)
    wait4(child, &status, 0, &usage);
  fprintf(stderr, "%ld\n", usage.ru_maxrss * 1024);
  return status != 0;
}
