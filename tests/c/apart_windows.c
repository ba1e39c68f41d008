// A test in a second start of this program. Its folder, named after it, is left in the current one.
#include "apart.h"
#include "harness.h"

#include <direct.h>
#include <process.h>
#include <windows.h>

bool passes_apart(const char *name, void (*run)(void)) {
  (void)run;
  char program[MAX_PATH], choice[256];
  CHECK(GetModuleFileNameA(NULL, program, sizeof program));
  snprintf(choice, sizeof choice, CHOSEN_TEST_VARIABLE "=%s", name);
  CHECK(_putenv(choice) == 0 && _mkdir(name) == 0 && _chdir(name) == 0);
  fflush(stdout);
  const intptr_t status = _spawnl(_P_WAIT, program, "c_tests", NULL);
  CHECK(_chdir("..") == 0);
  return status == 0;
}
