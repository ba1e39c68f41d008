// plain_program MODEL.pte RUNS [DUMP]: a program that has never heard of etfast. It prints each
// finished run's number, and with 0 runs goes on until it is killed.
// With CRASH_IN_RUN set, its first kernel meets an input at an unmapped address in that run.
#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/extension/module/module.h>

#include <cstdio>
#include <cstdlib>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // Module::method

int main(int count, char **words) {
  if (count < 3)
    return 2;
  executorch::extension::Module module(words[1], executorch::extension::Module::LoadMode::File,
                                       std::make_unique<executorch::etdump::ETDumpGen>());
  auto method = module.method("forward");
  if (!method.ok())
    return 1;
  int64_t tokens[4] = {};
  int32_t size = 4, stride = 1;
  uint8_t order = 0;
  executorch::aten::TensorImpl input(executorch::aten::ScalarType::Long, 1, &size, tokens, &order,
                                     &stride);
  const long runs = std::strtol(words[2], nullptr, 10);
  const char *crash_run = std::getenv("CRASH_IN_RUN");
  for (long run = 0; run < runs || !runs; run++) {
    if (method.get()->set_input(executorch::aten::Tensor(&input), 0) !=
        executorch::runtime::Error::Ok)
      return 1;
    if (crash_run && run == std::strtol(crash_run, nullptr, 10))
      method.get()->get_input(0).toTensor().unsafeGetTensorImpl()->set_data(
          reinterpret_cast<void *>(64));
    if (method.get()->execute() != executorch::runtime::Error::Ok ||
        dprintf(STDOUT_FILENO, "%ld\n", run) < 0)
      return 1;
  }
  if (count > 3) {
    const auto dump =
        dynamic_cast<executorch::etdump::ETDumpGen *>(module.event_tracer())->get_etdump_data();
    FILE *file = std::fopen(words[3], "wb");
    const bool saved = file && std::fwrite(dump.buf, 1, dump.size, file) == dump.size;
    std::free(dump.buf);
    return !file || std::fclose(file) != 0 || !saved;
  }
}
