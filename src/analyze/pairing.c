// Pairs in rounds, each asking for less than the last, and only where the choice is clear.
#include "analyze/pairing.h"

#include <stdlib.h>

typedef enum likeness {
  SAME_WORK,   // Label, method and shapes; or label and instructions.
  SAME_METHOD, // The only ones of it that are left.
  SAME_LABEL,  // A method without a name may be any; several go by their order.
  LIKENESS_COUNT
} likeness;

typedef struct bucket {
  uint32_t counts[2], named[2];
  uint32_t next_waiting, last_waiting; // A list of the second side's groups.
} bucket;

typedef struct pairer {
  etf_report *const *reports;
  uint32_t *partners[2], *bucket_of[2], *next_in_bucket;
  etf_dictionary texts, keys;
  ETF_ARRAY(bucket) buckets;
} pairer;

static bool put_in_bucket(pairer *p, size_t side, uint32_t index, likeness round) {
  const etf_summary *summary = &p->reports[side]->labels.items[index];
  const etf_group *group = &summary->group;
  const etf_text none = {0};
  const uint32_t key[] = {etf_dictionary_add(&p->texts, group->label),
                          etf_dictionary_add(&p->texts, round < SAME_LABEL ? group->method : none),
                          etf_dictionary_add(&p->texts, round < SAME_METHOD ? group->shapes : none),
                          round < SAME_LABEL && !group->method.data ? summary->fingerprint : 0,
                          summary->is_unplaced};
  const uint32_t number = etf_dictionary_add(&p->keys, ETF_KEY(key));
  if (number == ETF_NONE || key[0] == ETF_NONE || key[1] == ETF_NONE || key[2] == ETF_NONE ||
      (number == p->buckets.count && !ETF_APPEND(p->buckets, (bucket){{0}})))
    return false;
  bucket *own = &p->buckets.items[number];
  p->bucket_of[side][index] = number;
  if (side) {
    *(own->counts[1] ? &p->next_in_bucket[own->last_waiting] : &own->next_waiting) = index;
    own->last_waiting = index;
  }
  own->counts[side]++;
  own->named[side] += group->method.data != NULL;
  return true;
}

static bool is_clear(const bucket *one, likeness round) {
  if (one->counts[0] != one->counts[1])
    return false;
  return round == SAME_LABEL ? !one->named[0] || !one->named[1] : one->counts[0] == 1;
}

static bool pair_alike(pairer *p, likeness round) {
  etf_dictionary_free(&p->keys);
  p->buckets.count = 0;
  for (size_t side = 0; side < 2; side++)
    for (uint32_t i = 0; i < p->reports[side]->labels.count; i++)
      if (!p->partners[side][i] && !put_in_bucket(p, side, i, round))
        return false;
  for (uint32_t i = 0; p->buckets.count && i < p->reports[0]->labels.count; i++) {
    bucket *own = p->partners[0][i] ? NULL : &p->buckets.items[p->bucket_of[0][i]];
    if (!own || !is_clear(own, round))
      continue;
    p->partners[0][i] = own->next_waiting + 1;
    p->partners[1][own->next_waiting] = i + 1;
    own->next_waiting = p->next_in_bucket[own->next_waiting];
  }
  return true;
}

bool etf_pair_groups(etf_report *const reports[2], etf_group_pairs *pairs) {
  const size_t counts[] = {reports[0]->labels.count, reports[1]->labels.count};
  etf_summary *const groups[] = {reports[0]->labels.items, reports[1]->labels.items};
  // Two single groups are compared whatever they are called.
  if (counts[0] == 1 && counts[1] == 1)
    return ETF_APPEND(*pairs, (etf_group_pair){{groups[0], groups[1]}});
  const size_t most = counts[0] + counts[1];
  uint32_t *memory = calloc(5 * most + 1, sizeof *memory);
  if (!memory)
    return false;
  // Partners count from 1.
  pairer p = {
      reports, {memory, memory + most}, {memory + 2 * most, memory + 3 * most}, memory + 4 * most};
  bool ok = true;
  for (int round = 0; ok && round < LIKENESS_COUNT; round++)
    ok = pair_alike(&p, (likeness)round);
  for (size_t i = 0; ok && i < counts[0]; i++) {
    etf_summary *partner = p.partners[0][i] ? &groups[1][p.partners[0][i] - 1] : NULL;
    ok = ETF_APPEND(*pairs, (etf_group_pair){{&groups[0][i], partner}});
  }
  for (size_t i = 0; ok && i < counts[1]; i++)
    ok = p.partners[1][i] || ETF_APPEND(*pairs, (etf_group_pair){{NULL, &groups[1][i]}});
  etf_dictionary_free(&p.texts);
  etf_dictionary_free(&p.keys);
  free(p.buckets.items);
  free(memory);
  return ok;
}
