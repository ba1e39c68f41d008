// What differs from one system to the next. Each has one file for this, beside posix_system.c.
#ifndef ETF_OS_SYSTEM_H
#define ETF_OS_SYSTEM_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

// The clock that the C++ library's steady_clock reads, and so ExecuTorch's.
uint64_t etf_monotonic_ns(void);

// What the system has found out about x86's time-stamp counter.
typedef enum etf_tsc_verdict { ETF_TSC_UNKNOWN, ETF_TSC_DRIFTS, ETF_TSC_STEADY } etf_tsc_verdict;
etf_tsc_verdict etf_system_judge_tsc(void);

// Grows a mapping, which may move. `file` is -1 for private memory. Null leaves the old one.
void *etf_system_remap(void *mapping, size_t size_bytes, size_t new_size_bytes, int file,
                       uint64_t offset);

// Faults whole pages in at once. False if the system cannot.
bool etf_system_populate(void *memory, size_t size_bytes);

// Gives a range of the file real blocks. 0, or an errno; EOPNOTSUPP if zeros must be written.
int etf_system_allocate_blocks(int file, uint64_t offset, uint64_t size_bytes);

// A read-only segment of the program or a library; or a range of addresses that has none.
typedef struct etf_segment {
  uintptr_t begin, end;
  bool is_read_only;
  const char *library; // Null for the program itself.
} etf_segment;

etf_segment etf_system_find_segment(uintptr_t address);

// The running program's file, which free() releases; or null.
char *etf_system_program_path(void);

// The processor's name, or "" if the system does not tell.
void etf_system_processor(char *name, size_t capacity_bytes);

// Its name, release and architecture, such as "Linux 6.1.0 x86_64".
void etf_system_describe(char *text, size_t capacity_bytes);
// Those that this process may run on.
size_t etf_system_processor_count(void);

// The cores of the calling thread, and of those that it starts. A system that has no such notion
// refuses to pin, allows none, and gives UINT32_MAX. Windows does not have these three.
enum { ETF_MAX_CORES = 1024 };
bool etf_system_pin(const bool cores[ETF_MAX_CORES]);
void etf_system_allowed_cores(bool cores[ETF_MAX_CORES]);
uint32_t etf_system_core(void);

// For the runner, so not on Windows. The process's peak resident memory, or 0; and a way to have it
// count anew from here, which is false where the system has none.
uint64_t etf_system_peak_memory_kib(void);
bool etf_system_restart_peak_memory(void);

// For `record`, so not on Windows. Changes the name by which ps and pkill know this process, and
// blanks its arguments up to that one, as far as the system allows.
void etf_system_rename_process(const char *name, const char *first_kept_argument);

// As strtod, with a point whatever the program's locale. With no memory for that, it reads nothing.
double etf_system_parse_double(const char *text, const char **end);

// As pthread_atfork, but only the first call counts.
typedef struct etf_fork_handlers {
  void (*before)(void), (*in_parent)(void), (*in_child)(void);
} etf_fork_handlers;
void etf_system_watch_forks(const etf_fork_handlers *handlers);

// A number for the calling thread, and whether such a thread of this process has ended.
uint64_t etf_system_thread(void);
bool etf_system_thread_has_ended(uint64_t thread);

// Whether two addresses lie in one loaded program or library.
bool etf_loader_same_module(uintptr_t first, uintptr_t second);

// Keeps a library that is loaded from being unloaded. Null on a failure.
void *etf_loader_pin(const char *library);
void etf_loader_unpin(void *pinned);

ETF_END_DECLS

#endif
