// One count for all runs would give two methods in turn one kind of run each, so each group counts
// for itself.
#include "record/sampling.h"

#include "record/hash.h"

enum { NO_PHASE = -1 };

// Brings the group's turn to the front. A new group takes the place of the one least lately used.
static uint32_t *phase_of(etf_detail_turn *turns, uint32_t hash) {
  const uint32_t group = hash | !hash;
  etf_detail_turn carried = {group, (uint32_t)NO_PHASE};
  for (size_t i = 0; i < ETF_DETAIL_TURNS; i++) {
    const etf_detail_turn found = turns[i];
    turns[i] = carried;
    carried = found;
    if (found.group == group)
      turns[0].phase = found.phase;
    if (found.group == group || !found.group)
      break;
  }
  return &turns[0].phase;
}

static bool advance(const etf_recorder *recorder, uint32_t *phase) {
  const uint32_t now = *phase == (uint32_t)NO_PHASE ? recorder->first_phase : *phase;
  *phase = now + 1 < recorder->profile_every ? now + 1 : 0;
  return now == 0;
}

#if ETF_HAS_OS
// New shapes cannot all get detail, or a thousand prompt lengths would. Steps of the golden ratio
// choose among them, and fall into step with no pattern of calls.
static bool take_turn_of_shapes(etf_recorder *recorder, uint32_t method) {
  const uint32_t golden = UINT32_C(0x9e3779b9);
  uint32_t *own = phase_of(recorder->turns, (method ^ recorder->host.shapes_hash) * golden + 1);
  if (*own != (uint32_t)NO_PHASE)
    return advance(recorder, own);
  uint32_t *of_method = phase_of(recorder->turns, method);
  own = &recorder->turns[1].phase;
  if (*of_method == (uint32_t)NO_PHASE) {
    *of_method = 0;
    return advance(recorder, own);
  }
  const bool has_detail = recorder->run_index * golden < UINT32_MAX / recorder->profile_every;
  // Without it now, they get it in their second run.
  *own = has_detail;
  return has_detail;
}
#endif

bool etf_take_turn(etf_recorder *recorder, const char *name) {
  if (recorder->profile_every < 2)
    return true;
  size_t length = 0;
  while (!recorder->label && name && name[length])
    length++;
  const uint32_t label = etf_hash(name, length, recorder->label);
#if ETF_HAS_OS
  if (recorder->host.run_tag_bytes)
    return take_turn_of_shapes(recorder, label ^ recorder->host.method_hash);
#endif
  return advance(recorder, phase_of(recorder->turns, label));
}
