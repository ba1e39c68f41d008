// Runs the tests whose names contain each argument; or do not, if that begins with "-".
#include "harness.h"

#include "apart.h"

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
  fflush(stderr);
  _exit(1);
}

static bool is_chosen(const char *name, char **words) {
  for (; *words; words++) {
    const bool excludes = **words == '-';
    if (!strstr(name, *words + excludes) != excludes)
      return false;
  }
  return true;
}

int main(int count, char **words) {
  size_t passed = 0, failed = 0;
  const char *chosen = getenv(CHOSEN_TEST_VARIABLE);
  for (size_t i = 0; chosen && i < test_count; i++)
    if (strcmp(chosen, tests[i].name) == 0) {
      tests[i].run();
      return 0;
    }
  for (size_t i = 0; i < test_count; i++) {
    if (count > 1 && !is_chosen(tests[i].name, words + 1))
      continue;
    if (passes_apart(tests[i].name, tests[i].run)) {
      passed++;
    } else {
      failed++;
      printf("FAILED %s\n", tests[i].name);
    }
  }
  printf("%zu passed, %zu failed\n", passed, failed);
  return failed || !passed;
}
