// A module that holds others may still be the slowest, by what its own `forward` does.
#include "report/own_times.h"

bool etf_own_times_add(etf_own_times *times, etf_own_time more) {
  if (etf_is_hidden_in_block(more.layer))
    more = (etf_own_time){more.group, .us = more.us, .hidden_us = more.us};
  const etf_text module = more.layer.module;
  const uint32_t key[] = {more.group,
                          module.data ? etf_dictionary_add(&times->modules, module) : ETF_NONE};
  const uint32_t number = etf_dictionary_add(&times->keys, ETF_KEY(key));
  if (number == ETF_NONE || (module.data && key[1] == ETF_NONE))
    return false;
  if (number == times->all.count)
    return ETF_APPEND(times->all, more);
  etf_own_time *own = &times->all.items[number];
  own->us += more.us;
  own->hidden_us += more.hidden_us;
  own->layer = etf_layers_share(own->layer, more.layer);
  return true;
}

// If more time than any layer's has no known layer, as in a delegate that logs no events, then
// none is called the slowest.
void etf_own_times_finish(etf_own_times *times, etf_report *report) {
  for (const etf_own_time *one = times->all.items; one != ETF_END_OF(times->all); one++) {
    report->labels.items[one->group].hidden_layers_us += one->hidden_us;
    etf_slowest_layer *slowest = &report->labels.items[one->group].slowest;
    const etf_text module = one->layer.module;
    if (one->us > slowest->total_us)
      *slowest = (etf_slowest_layer){module.data && !module.size_bytes ? etf_text_of(ETF_OWN_CODE)
                                                                       : module,
                                     one->layer, one->us};
  }
  etf_dictionary_free(&times->modules);
  etf_dictionary_free(&times->keys);
  free(times->all.items);
}
