// verify DUMP...: FlatBuffers' own verifier, alignment included. Prints each dump that fails.
#include "etdump_schema_flatcc_generated.h"

#include <cstdio>
#include <fstream>
#include <iterator>
#include <vector>

int main(int count, char **words) {
  int status = 0;
  for (int i = 1; i < count; i++) {
    std::ifstream file(words[i], std::ios::binary);
    const std::vector<uint8_t> dump(std::istreambuf_iterator<char>(file), {});
    flatbuffers::Verifier verifier(dump.data(), dump.size(), 64, UINT32_MAX, true);
    if (!etdump::VerifySizePrefixedETDumpBuffer(verifier)) {
      std::puts(words[i]);
      status = 1;
    }
  }
  return status;
}
