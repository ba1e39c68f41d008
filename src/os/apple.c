// macOS and iOS.
#include "os/system.h"

#include <errno.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <time.h>
#include <unistd.h>

uint64_t etf_monotonic_ns(void) {
  return clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW);
}

etf_tsc_verdict etf_system_judge_tsc(void) {
  return ETF_TSC_UNKNOWN;
}

void *etf_system_remap(void *mapping, size_t size_bytes, size_t new_size_bytes, int file,
                       uint64_t offset) {
  void *moved =
      file < 0
          ? mmap(NULL, new_size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
          : mmap(NULL, new_size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
  if (moved == MAP_FAILED)
    return NULL;
  if (file < 0)
    memcpy(moved, mapping, size_bytes);
  munmap(mapping, size_bytes);
  return moved;
}

bool etf_system_populate(void *memory, size_t size_bytes) {
  (void)memory;
  (void)size_bytes;
  return false;
}

int etf_system_allocate_blocks(int file, uint64_t offset, uint64_t size_bytes) {
  (void)file;
  (void)offset;
  (void)size_bytes;
  return EOPNOTSUPP;
}

// No address is known to be constant, so names are always compared by their text.
etf_segment etf_system_find_segment(uintptr_t address) {
  (void)address;
  return (etf_segment){.end = UINTPTR_MAX};
}

char *etf_system_program_path(void) {
  char path[PATH_MAX];
  uint32_t size_bytes = sizeof path;
  return _NSGetExecutablePath(path, &size_bytes) == 0 ? realpath(path, NULL) : NULL;
}

uint64_t etf_system_thread(void) {
  return pthread_mach_thread_np(pthread_self());
}

bool etf_system_thread_has_ended(uint64_t thread) {
  return !pthread_from_mach_thread_np((mach_port_t)thread);
}

void etf_system_processor(char *name, size_t capacity_bytes) {
  if (sysctlbyname("machdep.cpu.brand_string", name, &capacity_bytes, NULL, 0) != 0)
    *name = '\0';
}

size_t etf_system_processor_count(void) {
  return (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}

uint64_t etf_system_peak_memory_kib(void) {
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss / 1024 : 0;
}

bool etf_system_restart_peak_memory(void) {
  return false;
}

void etf_system_rename_process(const char *name, const char *first_kept_argument) {
  (void)name;
  (void)first_kept_argument;
}

bool etf_system_pin(const bool cores[ETF_MAX_CORES]) {
  (void)cores;
  return false;
}

void etf_system_allowed_cores(bool cores[ETF_MAX_CORES]) {
  for (size_t i = 0; i < ETF_MAX_CORES; i++)
    cores[i] = false;
}

uint32_t etf_system_core(void) {
  return UINT32_MAX;
}
