// Runs every test whose name contains the first argument; or does not, if that begins with "-".
#include "harness.h"

#include <ftw.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
  const char *name;
  void (*run)(void);
} tests[256];
static size_t test_count;

void test_register(const char *name, void (*run)(void)) {
  tests[test_count].name = name;
  tests[test_count++].run = run;
}

void test_fail(const char *file, int line, const char *claim, long long found, long long expected) {
  fprintf(stderr, "%s:%d: %s: got %lld, not %lld\n", file, line, claim, found, expected);
  _exit(1);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
  (void)info, (void)kind, (void)place;
  return remove(path);
}

static bool passes(size_t index) {
  char folder[] = "/tmp/etfast-test-XXXXXX";
  CHECK(mkdtemp(folder));
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    CHECK(chdir(folder) == 0);
    tests[index].run();
    exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status == 0;
}

int main(int count, char **words) {
  size_t passed = 0, failed = 0;
  for (size_t i = 0; i < test_count; i++) {
    const bool excludes = count > 1 && words[1][0] == '-';
    if (count > 1 && !strstr(tests[i].name, words[1] + excludes) != excludes)
      continue;
    if (passes(i)) {
      passed++;
    } else {
      failed++;
      printf("FAILED %s\n", tests[i].name);
    }
  }
  printf("%zu passed, %zu failed\n", passed, failed);
  return failed || !passed;
}
