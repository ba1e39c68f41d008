// etfast_fingerprint OUTPUT.c LIBRARY...: run by the build, for the ExecuTorch that it compiles
// against.
#include "layout/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **words) {
  FILE *out = count > 2 ? fopen(words[1], "w") : NULL;
  if (!out)
    return 1;
  fputs("#include \"layout/fingerprint.h\"\nconst uint64_t etf_built_interfaces[] = {", out);
  for (size_t i = 0; i < etf_interface_count; i++)
    fprintf(out, "%" PRIu64 "U, ", etf_fingerprint_interface(words[2], &etf_interfaces[i]));
  fputs("};\nconst uint64_t etf_built_libraries[] = {", out);
  for (int i = 2; i < count; i++)
    fprintf(out, "%" PRIu64 "U, ", etf_fingerprint_file(words[i]));
  fputs("0};\n", out);
  return fclose(out) != 0;
}
