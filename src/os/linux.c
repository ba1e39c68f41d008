// Linux and Android.
#include "os/system.h"

#include "format/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

uint64_t etf_monotonic_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// Linux withdraws the TSC when it sees it drift between cores, and vouches for it by using it.
etf_tsc_verdict etf_system_judge_tsc(void) {
  int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                  O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return ETF_TSC_UNKNOWN;
  char sources[256] = "";
  ssize_t length = read(file, sources, sizeof sources - 1);
  close(file);
  if (length > 0 && !strstr(sources, "tsc"))
    return ETF_TSC_DRIFTS;
  return strncmp(sources, "tsc ", 4) == 0 ? ETF_TSC_STEADY : ETF_TSC_UNKNOWN;
}

void *etf_system_remap(void *mapping, size_t size_bytes, size_t new_size_bytes, int file,
                       uint64_t offset) {
  (void)file;
  (void)offset;
  void *moved = mremap(mapping, size_bytes, new_size_bytes, MREMAP_MAYMOVE);
  return moved == MAP_FAILED ? NULL : moved;
}

bool etf_system_populate(void *memory, size_t size_bytes) {
  enum { POPULATE_WRITE = 23 }; // Of Linux 5.14, which older headers lack.
  return madvise(memory, size_bytes, POPULATE_WRITE) == 0;
}

int etf_system_allocate_blocks(int file, uint64_t offset, uint64_t size_bytes) {
  int cause = posix_fallocate(file, (off_t)offset, (off_t)size_bytes);
  return cause == EINVAL ? EOPNOTSUPP : cause;
}

typedef struct search {
  uintptr_t address;
  etf_segment found; // Shrinks to the gap around the address, if no segment has it.
  size_t modules_seen;
} search;

static int visit_module(struct dl_phdr_info *module, size_t size, void *context) {
  search *state = context;
  (void)size;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W))
      continue;
    uintptr_t begin = module->dlpi_addr + segment->p_vaddr, end = begin + segment->p_memsz;
    if (state->address < begin) {
      state->found.end = ETF_MIN(state->found.end, begin);
    } else if (state->address >= end) {
      state->found.begin = ETF_MAX(state->found.begin, end);
    } else {
      state->found =
          (etf_segment){begin, end, true, state->modules_seen ? module->dlpi_name : NULL};
      return 1;
    }
  }
  state->modules_seen++;
  return 0;
}

etf_segment etf_system_find_segment(uintptr_t address) {
  search state = {.address = address, .found.end = UINTPTR_MAX};
  dl_iterate_phdr(visit_module, &state);
  return state.found;
}

char *etf_system_program_path(void) {
  return realpath("/proc/self/exe", NULL);
}

uint64_t etf_system_thread(void) {
  return (uint64_t)syscall(SYS_gettid);
}

bool etf_system_thread_has_ended(uint64_t thread) {
  return syscall(SYS_tgkill, getpid(), (pid_t)thread, 0) != 0 && errno == ESRCH;
}

// Arm's kernels give only a number, which differs between the clusters.
void etf_system_processor(char *name, size_t capacity_bytes) {
  FILE *file = fopen("/proc/cpuinfo", "re");
  *name = '\0';
  for (char line[256], value[128]; file && fgets(line, sizeof line, file);) {
    const size_t used = strlen(name);
    if (sscanf(line, "model name : %127[^\n]", value) == 1) {
      snprintf(name, capacity_bytes, "%s", value);
      break;
    }
    if (sscanf(line, "CPU part : %15s", value) == 1 && !strstr(name, value))
      snprintf(name + used, capacity_bytes - used, "%s%s", used ? " and " : "part ", value);
  }
  if (file)
    fclose(file);
}

// A program may have pinned the calling thread, so this asks about the first.
size_t etf_system_processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
             ? (size_t)CPU_COUNT(&allowed)
             : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}

bool etf_system_pin(const bool cores[ETF_MAX_CORES]) {
  cpu_set_t set = {0};
  for (size_t i = 0; i < ETF_MAX_CORES; i++)
    if (cores[i])
      CPU_SET(i, &set);
  return sched_setaffinity(0, sizeof set, &set) == 0;
}

void etf_system_allowed_cores(bool cores[ETF_MAX_CORES]) {
  cpu_set_t set = {0};
  sched_getaffinity(0, sizeof set, &set);
  for (size_t i = 0; i < ETF_MAX_CORES; i++)
    cores[i] = CPU_ISSET(i, &set);
}

uint32_t etf_system_core(void) {
  return (uint32_t)sched_getcpu();
}

// getrusage would count the program that this process was before exec.
uint64_t etf_system_peak_memory_kib(void) {
  FILE *status = fopen("/proc/self/status", "re");
  uint64_t kib = 0;
  for (char line[256]; status && fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
      kib = strtoull(line + strlen("VmHWM:"), NULL, 10);
  if (status)
    fclose(status);
  return kib;
}

bool etf_system_restart_peak_memory(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  const int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
  const bool is_done = file >= 0 && write(file, "5", 1) == 1;
  if (file >= 0)
    close(file);
  return is_done;
}

void etf_system_rename_process(const char *name, const char *first_kept_argument) {
  prctl(PR_SET_NAME, name);
#ifdef __GLIBC__
  // The arguments lie one behind the other, and the kernel shows that very memory.
  const uintptr_t before_bytes =
      (uintptr_t)first_kept_argument - (uintptr_t)program_invocation_name;
  if (before_bytes < (uintptr_t)sysconf(_SC_ARG_MAX))
    memset(program_invocation_name, 0, before_bytes);
#else
  (void)first_kept_argument;
#endif
}
