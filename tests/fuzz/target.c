// libFuzzer's entry. Targets with the same EXERCISE differ in their seeds.
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  EXERCISE(data, size_bytes);
  return 0;
}
