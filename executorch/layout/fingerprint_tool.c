// Run by the build: writes a C file with the fingerprints of the ExecuTorch that it compiles
// against.
#include "layout/layout.h"

#include <stdio.h>

int main(int count, char **words) {
  FILE *out = count == 3 ? fopen(words[2], "w") : NULL;
  if (!out)
    return 1;
  fprintf(out,
          "#include \"layout/layout.h\"\nconst uint64_t etf_built_headers = %lluU, "
          "etf_built_etdump_library = %lluU;\n",
          (unsigned long long)etf_fingerprint_headers(words[1]),
          (unsigned long long)etf_fingerprint_file(words[1]));
  return fclose(out) != 0;
}
