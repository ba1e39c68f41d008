// The loader is asked once for each range of addresses, constant or not, and only between runs:
// it takes some 20 us, which would pass for framework time. A library that holds
// names is kept loaded, since other text could take its place.
#include "host/constants.h"

#include "os/system.h"
#include "record/log.h"

#include <etfast/host.h>

bool etf_detail_same_module(uintptr_t first, uintptr_t second) {
  return etf_loader_same_module(first, second);
}

void etf_constants_release(etf_detail_host *host) {
  for (uint32_t i = 0; i < host->range_count; i++)
    if (host->ranges[i].library)
      etf_loader_unpin(host->ranges[i].library);
  host->range_count = 0;
}

static etf_detail_address_range classify(const etf_detail_host *host, uintptr_t address) {
  const etf_segment segment = etf_system_find_segment(address);
  etf_detail_address_range range = {segment.begin, segment.end, NULL, segment.is_read_only};
  if (segment.library) {
    range.library = host->pin_libraries ? etf_loader_pin(segment.library) : NULL;
    range.constant = range.library != NULL;
  }
  return range;
}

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
