// A test in the child of a fork.
#include "apart.h"
#include "harness.h"

#include <ftw.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
  (void)info, (void)kind, (void)place;
  return remove(path);
}

bool passes_apart(const char *name, void (*run)(void)) {
  (void)name;
  char folder[] = "/tmp/etfast-test-XXXXXX";
  CHECK(mkdtemp(folder));
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    CHECK(chdir(folder) == 0);
    run();
    exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status == 0;
}
