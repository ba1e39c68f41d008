// etfast run: the front door of etfast-run, which links ExecuTorch so that this program need not.
#include "cli/commands.h"

#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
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

// The loader's own complaint about a missing library would not say what to install.
static bool starts(const char *runner) {
  pid_t child = fork();
  if (child == 0) {
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
      dup2(nowhere, STDOUT_FILENO);
      dup2(nowhere, STDERR_FILENO);
    }
    execl(runner, runner, "--version", (char *)NULL);
    _exit(127);
  }
  int status = 0;
  return child < 0 || waitpid(child, &status, 0) < 0 || status == 0;
}

void etf_start_runner(char **words) {
  char *runner = etf_installed_file("etfast-run");
  if (!runner)
    etf_die("this etfast was built without ExecuTorch, so it reads dumps but cannot run a "
            "model; " ETF_INSTALL_ADVICE ", and build or install etfast again");
  if (!starts(runner))
    etf_die("running a model needs ExecuTorch's libraries: " ETF_INSTALL_ADVICE
            " (or put their folder in LD_LIBRARY_PATH)");
  words[0] = runner;
  execv(runner, words);
  etf_die("cannot start %s: %s", runner, strerror(errno));
}
