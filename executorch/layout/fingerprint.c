// FNV-1a over files. It guards against accidents, not against an adversary.
#include "layout/layout.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const uint64_t FNV_BASIS = UINT64_C(0xcbf29ce484222325), FNV_PRIME = UINT64_C(0x100000001b3);

uint64_t etf_fingerprint_file(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  uint64_t hash = FNV_BASIS;
  uint8_t bytes[4096];
  for (ssize_t got; (got = read(file, bytes, sizeof bytes)) > 0;)
    for (ssize_t i = 0; i < got; i++)
      hash = (hash ^ bytes[i]) * FNV_PRIME;
  close(file);
  return hash;
}

uint64_t etf_fingerprint_headers(const char *library_path) {
  static const char *const headers[] = {"devtools/etdump/etdump_flatcc.h",
                                        "devtools/etdump/data_sinks/data_sink_base.h",
                                        "devtools/etdump/data_sinks/buffer_data_sink.h",
                                        "devtools/etdump/data_sinks/file_data_sink.h",
                                        "extension/module/module.h",
                                        "runtime/core/device_allocator.h",
                                        "runtime/core/evalue.h",
                                        "runtime/core/event_tracer.h",
                                        "runtime/core/portable_type/tensor_impl.h",
                                        "runtime/core/result.h",
                                        "runtime/core/tag.h",
                                        "runtime/executor/method.h",
                                        "runtime/executor/method_meta.h",
                                        "runtime/platform/platform.h"};
  const char *slash = strrchr(library_path, '/');
  uint64_t hash = FNV_BASIS;
  for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s../include/executorch/%s",
             slash ? (int)(slash + 1 - library_path) : 0, library_path, headers[i]);
    uint64_t one = etf_fingerprint_file(path);
    if (!one)
      return 0;
    hash = (hash ^ one) * FNV_PRIME;
  }
  return hash;
}
