// Pairs in rounds, each asking for less than the last, and only where the choice is clear.
#include "diff/steps.h"

#include <stdlib.h>

typedef enum likeness {
  SAME_INSTRUCTIONS, // And all of the next.
  SAME_WORK,         // Label, method and shapes.
  SAME_METHOD,
  SAME_LABEL // A method without a name may be any.
} likeness;

// A model may have been renamed, or exported anew.
typedef enum kinship { SAME_CONTENT, SAME_FILE_NAME, ANY_MODEL } kinship;

typedef struct bucket {
  uint32_t counts[2], named[2];
  uint32_t second; // A group of that side.
} bucket;

typedef struct pairer {
  etf_report *const *reports;
  uint32_t *partners[2], *bucket_of[2];
  etf_dictionary texts, keys;
  kinship models;
  ETF_ARRAY(bucket) buckets;
} pairer;

static bool put_in_bucket(pairer *p, size_t side, uint32_t index, likeness round) {
  const etf_summary *summary = &p->reports[side]->labels.items[index];
  const etf_group *group = &summary->group;
  const etf_text none = {0};
  const uint32_t key[] = {
      etf_dictionary_add(&p->texts, group->label),
      etf_dictionary_add(&p->texts, round < SAME_LABEL ? group->method : none),
      etf_dictionary_add(&p->texts, round < SAME_METHOD ? group->shapes : none),
      round == SAME_INSTRUCTIONS ? summary->identity.fingerprint : 0,
      summary->identity.is_unplaced,
      etf_dictionary_add(&p->texts, p->models == SAME_FILE_NAME ? group->model : none),
      p->models == SAME_CONTENT ? (uint32_t)summary->identity.model_id : 0};
  const uint32_t number = etf_dictionary_add(&p->keys, ETF_KEY(key));
  if (number == ETF_NONE || key[0] == ETF_NONE || key[1] == ETF_NONE || key[2] == ETF_NONE ||
      key[5] == ETF_NONE || (number == p->buckets.count && !ETF_APPEND(p->buckets, (bucket){{0}})))
    return false;
  bucket *own = &p->buckets.items[number];
  p->bucket_of[side][index] = number;
  own->second = index;
  own->counts[side]++;
  own->named[side] += group->method.data != NULL;
  return true;
}

static bool is_clear(const bucket *one, likeness round) {
  const bool are_named = one->named[0] && one->named[1];
  if (one->counts[0] != 1 || one->counts[1] != 1)
    return false;
  return round == SAME_INSTRUCTIONS || are_named == (round != SAME_LABEL);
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
    p->partners[0][i] = own->second + 1;
    p->partners[1][own->second] = i + 1;
  }
  return true;
}

// The share of their operators that two groups without names have in common.
static double similarity(const etf_summary *a, const etf_summary *b) {
  const uint64_t either = a->identity.operator_bits | b->identity.operator_bits;
  if (!either || a->group.method.data || b->group.method.data ||
      !etf_text_same(a->group.label, b->group.label))
    return 0;
  return (double)__builtin_popcountll(a->identity.operator_bits & b->identity.operator_bits) /
         __builtin_popcountll(either);
}

// The other side's free group that is most like this one, if one stands out.
static uint32_t most_similar(const pairer *p, size_t side, uint32_t index) {
  uint32_t found = ETF_NONE;
  double best = 0.4;
  for (uint32_t i = 0; i < p->reports[!side]->labels.count; i++) {
    const double share = p->partners[!side][i] ? 0
                                               : similarity(&p->reports[side]->labels.items[index],
                                                            &p->reports[!side]->labels.items[i]);
    if (share >= best)
      found = share > best ? i : ETF_NONE;
    best = share > best ? share : best;
  }
  return found;
}

static void pair_similar(pairer *p) {
  enum { MAX_GROUPS = 256 }; // The work grows with the square.
  if (p->reports[0]->labels.count > MAX_GROUPS || p->reports[1]->labels.count > MAX_GROUPS)
    return;
  for (uint32_t i = 0; i < p->reports[0]->labels.count; i++) {
    const uint32_t other = p->partners[0][i] ? ETF_NONE : most_similar(p, 0, i);
    if (other == ETF_NONE || most_similar(p, 1, other) != i)
      continue;
    p->partners[0][i] = other + 1;
    p->partners[1][other] = i + 1;
  }
}

bool etf_pair_groups(etf_report *const reports[2], etf_group_pairs *pairs) {
  const size_t counts[] = {reports[0]->labels.count, reports[1]->labels.count};
  etf_summary *const groups[] = {reports[0]->labels.items, reports[1]->labels.items};
  // Two single groups are compared whatever they are called.
  if (counts[0] == 1 && counts[1] == 1)
    return ETF_APPEND(*pairs, (etf_group_pair){{groups[0], groups[1]}});
  const size_t most = counts[0] + counts[1];
  uint32_t *memory = calloc(4 * most + 1, sizeof *memory);
  if (!memory)
    return false;
  // Partners count from 1.
  pairer p = {reports, {memory, memory + most}, {memory + 2 * most, memory + 3 * most}};
  bool ok = true;
  for (kinship models = SAME_CONTENT; ok && models <= ANY_MODEL; models++) {
    p.models = models;
    ok = pair_alike(&p, SAME_INSTRUCTIONS) && pair_alike(&p, SAME_WORK) &&
         pair_alike(&p, SAME_METHOD);
  }
  pair_similar(&p);
  ok = ok && pair_alike(&p, SAME_LABEL);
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
