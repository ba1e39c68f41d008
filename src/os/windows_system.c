// Windows, and its loader.
#include "os/system.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <windows.h>

#define PROCESSOR_KEY "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0"

uint64_t etf_monotonic_ns(void) {
  LARGE_INTEGER count, rate;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&rate);
  const uint64_t ticks = (uint64_t)count.QuadPart, tick_hz = (uint64_t)rate.QuadPart;
  return ticks / tick_hz * 1000000000 + ticks % tick_hz * 1000000000 / tick_hz;
}

etf_tsc_verdict etf_system_judge_tsc(void) {
  return ETF_TSC_UNKNOWN;
}

bool etf_system_populate(void *memory, size_t size_bytes) {
  (void)memory;
  (void)size_bytes;
  return false;
}

void etf_system_watch_forks(const etf_fork_handlers *handlers) {
  (void)handlers;
}

// A DLL may be unloaded, so only the program's own text counts as constant.
etf_segment etf_system_find_segment(uintptr_t address) {
  MEMORY_BASIC_INFORMATION region;
  if (!VirtualQuery((void *)address, &region, sizeof region))
    return (etf_segment){address, address + 1};
  const uintptr_t begin = (uintptr_t)region.BaseAddress;
  return (etf_segment){begin, begin + region.RegionSize,
                       region.AllocationBase == GetModuleHandleA(NULL) &&
                           region.Protect == PAGE_READONLY};
}

static void *module_of(uintptr_t address) {
  MEMORY_BASIC_INFORMATION region;
  return VirtualQuery((void *)address, &region, sizeof region) ? region.AllocationBase : NULL;
}

bool etf_loader_same_module(uintptr_t first, uintptr_t second) {
  return module_of(first) == module_of(second);
}

void *etf_loader_pin(const char *library) {
  HMODULE module = NULL;
  GetModuleHandleExA(0, library, &module);
  return module;
}

void etf_loader_unpin(void *pinned) {
  FreeLibrary(pinned);
}

void etf_system_processor(char *name, size_t capacity_bytes) {
  DWORD size_bytes = (DWORD)capacity_bytes;
  if (RegGetValueA(HKEY_LOCAL_MACHINE, PROCESSOR_KEY, "ProcessorNameString", RRF_RT_REG_SZ, NULL,
                   name, &size_bytes) != ERROR_SUCCESS)
    *name = '\0';
}

void etf_system_describe(char *text, size_t capacity_bytes) {
  snprintf(text, capacity_bytes, "Windows");
}

size_t etf_system_processor_count(void) {
  return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

// The C library may have no strtod that takes a locale, so the text gets the program's point.
double etf_system_parse_double(const char *text, const char **end) {
  *end = text;
  char *copy = strndup(text, strspn(text, "0123456789.eE+-")), *copy_end;
  if (!copy)
    return 0;
  char *point = strchr(copy, '.');
  if (point)
    *point = *localeconv()->decimal_point;
  const double number = strtod(copy, &copy_end);
  *end += copy_end - copy;
  free(copy);
  return number;
}
