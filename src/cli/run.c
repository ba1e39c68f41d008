// etfast run: the front door of etfast-run, which links ExecuTorch so that this program need not.
#include "cli/commands.h"

#include "os/system.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

char *etf_installed_file(const char *name) {
  char path[2 * PATH_MAX], *folder = etf_system_program_path(), *found = NULL;
  if (!folder)
    return NULL;
  *strrchr(folder, '/') = '\0';
  const char *const places[] = {".", ETF_LIBRARY_FOLDER};
  for (size_t i = 0; i < 2 && !found; i++) {
    snprintf(path, sizeof path, "%s/%s/%s", folder, places[i], name);
    found = realpath(path, NULL);
  }
  free(folder);
  return found;
}

// The loader's own complaint about a missing library would not say what to do.
static bool starts(const char *runner, char *complaint, size_t capacity_bytes) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0)
    return true;
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execl(runner, runner, "--version", (char *)NULL);
    _exit(127);
  }
  close(ends[1]);
  FILE *output = fdopen(ends[0], "r");
  for (char line[1024]; output && fgets(line, sizeof line, output);)
    if (!*complaint)
      snprintf(complaint, capacity_bytes, "%.*s", (int)strcspn(line, "\n"), line);
  if (output)
    fclose(output);
  int status = 0;
  return waitpid(child, &status, 0) < 0 || status == 0;
}

void etf_start_runner(char **words) {
  char *runner = etf_installed_file("etfast-run");
  if (!runner)
    etf_die("this etfast was built without ExecuTorch, so it reads dumps but cannot run a "
            "model; " ETF_INSTALL_ADVICE ", and build or install etfast again");
  char complaint[1024] = "";
  if (!starts(runner, complaint, sizeof complaint))
    etf_die("running a model needs ExecuTorch's libraries: " ETF_INSTALL_ADVICE
            ". To build etfast for another release, run this in a clone: "
            "ETFAST_EXECUTORCH_DIR=site-packages/executorch " ETF_REBUILD_COMMAND
            " (the loader says: %s)",
            complaint);
  words[0] = runner;
  execv(runner, words);
  etf_die("cannot start %s: %s", runner, strerror(errno));
}
