// The loader is asked once for each range of addresses, constant or not, and only between runs:
// it takes some 20 us, which would pass for framework time. A library that holds
// names is kept loaded, since other text could take its place.
#include "host/constants.h"

#include "record/log.h"

#include <etfast/host.h>

#include <dlfcn.h>

bool etf_detail_same_module(uintptr_t first, uintptr_t second) {
  Dl_info a, b;
  // A static program has no modules to tell apart.
  return !dladdr((void *)first, &a) || !dladdr((void *)second, &b) || a.dli_fbase == b.dli_fbase;
}

void etf_constants_release(etf_detail_host *host) {
  for (uint32_t i = 0; i < host->range_count; i++)
    if (host->ranges[i].library)
      dlclose(host->ranges[i].library);
  host->range_count = 0;
}

#ifdef __linux__
#include <link.h>

typedef struct search {
  uintptr_t address;
  etf_detail_address_range range; // Shrinks to the gap around the address, if no segment has it.
  const char *library;            // Null for the program itself.
  size_t modules_seen;
} search;

static int visit_module(struct dl_phdr_info *module, size_t size, void *context) {
  search *found = context;
  (void)size;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W))
      continue;
    uintptr_t begin = module->dlpi_addr + segment->p_vaddr, end = begin + segment->p_memsz;
    if (found->address < begin) {
      found->range.end = ETF_MIN(found->range.end, begin);
    } else if (found->address >= end) {
      found->range.begin = ETF_MAX(found->range.begin, end);
    } else {
      found->range = (etf_detail_address_range){begin, end, NULL, true};
      found->library = found->modules_seen ? module->dlpi_name : NULL;
      return 1;
    }
  }
  found->modules_seen++;
  return 0;
}

static etf_detail_address_range classify(const etf_detail_host *host, uintptr_t address) {
  search found = {address, {0, UINTPTR_MAX, NULL, false}, NULL, 0};
  dl_iterate_phdr(visit_module, &found);
  if (found.library) {
    found.range.library =
        host->pin_libraries ? dlopen(found.library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    found.range.constant = found.range.library != NULL;
  }
  return found.range;
}
#else
static etf_detail_address_range classify(const etf_detail_host *host, uintptr_t address) {
  (void)host;
  (void)address;
  return (etf_detail_address_range){0, UINTPTR_MAX, NULL, false};
}
#endif

static const etf_detail_address_range *known_range(const etf_detail_host *host, uintptr_t address) {
  for (uint32_t i = 0; i < host->range_count; i++)
    if (address >= host->ranges[i].begin && address < host->ranges[i].end)
      return &host->ranges[i];
  return NULL;
}

bool etf_constants_hold(etf_recorder *recorder, uintptr_t address) {
  etf_detail_host *host = &recorder->host;
  const etf_detail_address_range *range = known_range(host, address);
  // Until it is known, or with the table full, a name is checked by its text, which is always
  // right.
  if (!range && host->range_count < ETF_DETAIL_KNOWN_RANGES &&
      host->unknown_count < ETF_COUNT_OF(host->unknown))
    host->unknown[host->unknown_count++] = address;
  return range && range->constant;
}

void etf_constants_learn(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  if (!host->unknown_count)
    return;
  while (host->unknown_count) {
    uintptr_t address = host->unknown[--host->unknown_count];
    if (host->range_count < ETF_DETAIL_KNOWN_RANGES && !known_range(host, address))
      host->ranges[host->range_count++] = classify(host, address);
  }
  etf_log_forget_cached_names(recorder);
}
